"""The text of a user's file."""


def decode(content: bytes) -> str:
    """As its byte order mark says; without one, UTF-8 if it is valid, and else Windows-1252.

    >>> decode(b"5 \\x80"), decode("5 €".encode("utf-16"))
    ('5 €', '5 €')
    """
    if content.isascii():  # the same in each of these, so it need not wait for the import
        return content.decode()
    from bs4.dammit import UnicodeDammit

    # Latin-1 has the five bytes that Windows-1252 lacks, so that nothing is left to a guess.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
    return decoded.unicode_markup or ""
