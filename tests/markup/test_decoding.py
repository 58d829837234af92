import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifier import VerifierError, check_paths
from verifier.documents.finding.sources import read_sources
from verifier.markup.decoding import decode


@given(st.text(min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_unicode_comes_back_as_it_was(text, encoding):
    assert decode(f"a{text}".encode(encoding)) == f"a{text}"


def test_bytes_that_differ_stay_different():
    assert len(set(decode(bytes(range(256))))) == 256


def test_a_document_saved_on_windows_is_checked(tmp_path):
    (path := tmp_path / "notes.md").write_bytes("Café: $2 × 3 = 7$".encode("cp1252"))
    assert [claim.verdict for claim in check_paths([path]).claims] == ["wrong"]


@pytest.mark.parametrize(("stray", "lines"), [(b"\xe9", [2]), (b"", [])])
@pytest.mark.parametrize("sign", "×÷−≈≤·μ")
def test_a_stray_byte_that_garbles_a_document_gets_a_warning(tmp_path, sign, stray, lines):
    (path := tmp_path / "notes.md").write_bytes(stray + f"\n$2 {sign} 3 = 7$".encode())
    assert [warning.line for warning in check_paths([path]).warnings] == lines


def test_a_document_that_cannot_be_decoded_does_not_pass_in_silence():
    with pytest.raises(VerifierError, match="byte order mark"):
        read_sources("notes.md", io.BytesIO("$1 + 1 = 3$".encode("utf-16-le")))
