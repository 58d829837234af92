"""What is not prose in Markdown and plain text: code, comments and directives."""

import re

from verifier.documents.finding.masking import BLANK, CODE, Instruction, Mask

# Every pattern starts at a line break or a sign, which lets the search skip ahead quickly.
_MARKDOWN = re.compile(
    r"""\n(?![A-Za-z]|\n[^ \t])
      (?: [ \t>]*+(?:[-*+][ ]+|[0-9]+\.[ ]+)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+(?=[^\\$~\n]*$)
            | :{3,}+(?=[ ]?\{(?:math|code(?:-block|-cell)?)\}))
          (?P<info>.*)
        | (?P<remark>[ ]{0,3}%[ ].*|%+verifier:.*)
        | [ \t]*+\n(?P<indented>
            (?:(?:[ ]{4}|\t)(?![ \t]*(?:```|~~~|<!--)).*(?:\n(?=[ ]{4}|\t))?)+) )
    | `(?P<ticks>`*+) | <(?: (?P<comment>!--) | (?P<tag>pre|code|script|style)[\s>] ) | \\[\\`]
    | \{%[ ]?(?P<liquid>highlight)\b""",
    re.VERBOSE | re.MULTILINE,
)
# Fences whose content is prose: MyST's directives, bookdown's blocks, and raw LaTeX.
_PROSE_FENCE = re.compile(
    r"""\s*\{(?:prf:\w+|=(?:la)?tex|admonition|note|tip|hint|important|warning|caution|attention
    |danger|error|seealso|margin|sidebar|dropdown|toggle|card|tab-\w+|grid[\w-]*|figure|table
    |list-table|epigraph|topic|div|only|exercise[\w-]*|solution[\w-]*|example|theorem|lemma
    |corollary|proposition|conjecture|definition|hypothesis|proof|remark|block2?|asis
    |sidenote|aside|problem|question|answer)[\s,}]""",
    re.VERBOSE | re.IGNORECASE,
)
_MATH_FENCE = re.compile(r"\s*(?:math\s*$|\{math\})")
# The inside of $`...`$, unless it is inline R or Python.
_GITHUB_MATH = re.compile(r"`(?!r |\{)[^`]*`\$")
_OPTIONS = re.compile(r"[ \t]*(?:\n---(?:\n[\w-]+:.*)*\n---)?(?:\n[ \t]*:[\w-]+:.*)*")
_CONTAINER = re.compile(
    r"^(?:[ \t]|[-*+:][ \t]|\(?[\w@#]{1,4}[.)][ \t]|!!!|\?\?\?|===[ ]|:::|\[\^|<|\\|\$\$)", re.M
)
_BLOCK_END = r"\n[ \t]*(?:\n|[-*+] |[0-9]+\. )"
_PLAIN_DIRECTIVE = re.compile(r"^[ \t]*verifier:.*", re.MULTILINE)


class MarkdownMask(Mask):
    _in_container = False
    _last_indented = 0

    def _scan(self) -> None:
        position = 0
        prose_fences: list[str] = []
        while match := _MARKDOWN.search(self._text, position):
            start, position = match.span()
            if fence := match["fence"]:
                if prose_fences and fence >= prose_fences[-1] and not match["info"].strip():
                    prose_fences.pop()
                elif _PROSE_FENCE.match(match["info"]):
                    prose_fences.append(fence)
                else:
                    position = self._fence(match)
            elif match["remark"]:
                self._comment(start + 1, position)
            elif match["indented"]:
                if not prose_fences and self._is_code(start, position):
                    self._blank(start, position, "\n")
                else:
                    position = match.start("indented")
            elif match["ticks"] is not None:
                position = self._code_span(start, position)
            elif match["comment"]:
                if closer := self._finder.next("-->", position):
                    position = self._comment(start, closer.end(), len("<!--"))
            elif match["tag"]:
                position = self._block(start, f"</{match['tag']}>", position)
            elif match["liquid"]:
                position = self._block(start, r"\{% ?endhighlight ?%\}", position)

    def _fence(self, opener: re.Match[str]) -> int:
        fence = opener["fence"]
        closing = rf"\n[ \t>]*{fence[0]}{{{min(len(fence), 12)},}}[ \t]*(?=\n|$)"
        closer = self._finder.next(closing, opener.end())
        if closer and (math := _MATH_FENCE.match(opener["info"])):
            start = opener.start("info") + math.end()
            options = _OPTIONS.match(self._text, start)
            self.fenced.append(((options.end() if options else start) - 1, closer.start() - 1))
        # Tildes may be spacing in a formula, and a fence in a list or a quote ends with it.
        if closer is None and (fence[0] == "~" or opener.start("fence") > opener.start() + 1):
            return opener.end()
        return self._blank(opener.start(), closer.end() if closer else len(self._text), "\n")

    def _is_code(self, start: int, end: int) -> bool:
        """Indented lines are code, unless they continue a list or the like."""
        between = self._text[self._last_indented : start].strip("\n")
        if between.strip():
            self._in_container = bool(_CONTAINER.search(between.rpartition("\n\n")[2]))
        self._last_indented = end
        return not self._in_container

    def _code_span(self, start: int, position: int) -> int:
        ticks = min(position - start, 12)
        closer = self._finder.next(f"`(?<!``)`{{{ticks - 1}}}(?!`)", position)
        block_end = self._finder.next(_BLOCK_END, position)
        if closer is None or (block_end and closer.start() > block_end.start()):
            return position
        end = closer.end()
        if self._text.endswith("{math}", 0, start):
            self.fenced.append((position - 1, closer.start() - 1))
        elif self._text[start - 1] == "$" and _GITHUB_MATH.match(self._text, start, end + 1):
            self._blank(start, position, " ")
            return self._blank(closer.start(), end, " ")
        return self._blank(start, end, CODE)


class TextMask(MarkdownMask):
    """Indented lines are not code, and a directive needs no comment around it."""

    def _is_code(self, start: int, end: int) -> bool:
        return False

    def _masked(self) -> str:
        return _PLAIN_DIRECTIVE.sub(self._plain_directive, super()._masked())

    def _plain_directive(self, match: re.Match[str]) -> str:
        self.directives.append(Instruction(match.start(), match[0].partition(":")[2]))
        return BLANK * len(match[0])
