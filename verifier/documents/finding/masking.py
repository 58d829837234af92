"""Blanks code and comments, keeping every offset, and collects the `verifier:` comments."""

import re
from dataclasses import dataclass
from functools import lru_cache

from verifier.documents.finding.sources import Source

# Stands for code inside a line. In a formula it is a value that exists only once the book is built.
CODE = "\ufffc"
# Stands for a comment. It is white space, but a line of it does not end a paragraph.
BLANK = "\f"


@dataclass
class Directive:
    """What follows `verifier:` in a comment."""

    start: int
    text: str


class Finder:
    """Searches that remember their answer, so that many unclosed openers cost one pass."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._found: dict[str, re.Match[str] | None] = {}

    def next(self, pattern: str, start: int) -> re.Match[str] | None:
        """The first match from `start`, which must not move backwards for one pattern."""
        if pattern in self._found:
            known = self._found[pattern]
            if known is None or known.start() >= start:
                return known
        found = self._found[pattern] = _compiled(pattern).search(self.text, start)
        return found

    def paragraph_end(self, start: int) -> int:
        blank_line = self.next(r"\n[ \t]*\n", start)
        return blank_line.start() if blank_line else len(self.text)


_compiled = lru_cache(maxsize=256)(re.compile)

_LATEX = re.compile(
    r"""%.*|\\(?=[\\%vlmpuhSbie])(?:[\\%]
    | (?P<inline> verb\*?(?P<mark>[^A-Za-z\s*]).{0,500}?(?P=mark)
        | (?:lstinline|mintinline\{\w+\}|pyv?|pyginline)(?:\[[^\]\n]{0,200}\])?
          (?: \{[^}\n]{0,500}\} | (?P<edge>[|!+$]).{0,500}?(?P=edge) )
        | (?:url|href|path|Sexpr)\{(?:[^{}\n]|\{[^{}\n]{0,200}\}){0,500}\} )
    | begin\{(?P<environment>[BL]?[Vv]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?
        | Sinput|Soutput|Scode|Highlighting|py(?:code|block|console)|sage(?:silent|block)|code)\}
    | (?P<off>iffalse)(?![A-Za-z]) | (?P<last>end\{document\}) )""",
    re.VERBOSE,
)
_SWEAVE = re.compile(r"^<<.*>>=.*(?:\n(?!@).*)*", re.MULTILINE)
_CONDITIONAL = re.compile(r"\\(?:(if(?!f\b|thenelse)[A-Za-z@]*)|(fi|else))(?![A-Za-z])")
_LET = re.compile(r"\\let\s*\\[A-Za-z@]+\s*=?\s*$")
# Every pattern starts at a line break or a sign, which lets the search skip ahead quickly.
_MARKDOWN = re.compile(
    r"""\n(?![A-Za-z]|\n[^ \t])
      (?: [ \t>]*+(?:[-*+][ ]+|[0-9]+\.[ ]+)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+(?=[^\\$~\n]*$))
          (?P<info>.*)
        | (?P<remark>[ ]{0,3}%[ ].*|%+verifier:.*)
        | [ \t]*+\n(?P<indented>
            (?:(?:[ ]{4}|\t)(?![ \t]*(?:```|~~~|<!--)).*(?:\n(?=[ ]{4}|\t))?)+) )
    | `(?P<ticks>`*+) | <(?: (?P<comment>!--) | (?P<tag>pre|code|script|style)[\s>] ) | \\[\\`]""",
    re.VERBOSE | re.MULTILINE,
)
# Fences whose content is prose: MyST's directives, bookdown's blocks, and raw LaTeX.
_PROSE_FENCE = re.compile(
    r"""\s*\{(?:prf:\w+|=(?:la)?tex|admonition|note|tip|hint|important|warning|caution|attention
    |danger|error|seealso|margin|sidebar|dropdown|toggle|card|tab-\w+|grid[\w-]*|figure|table
    |list-table|epigraph|topic|div|only|exercise[\w-]*|solution[\w-]*|example|theorem|lemma
    |corollary|proposition|conjecture|definition|hypothesis|proof|remark|block2?|asis)[\s,}]""",
    re.VERBOSE,
)
_MATH_FENCE = re.compile(r"\s*(?:math\s*$|\{math\})")
# The inside of $`...`$, unless it is inline R or Python.
_GITHUB_MATH = re.compile(r"`(?!r |\{)[^`]*`\$")
_OPTIONS = re.compile(r"(?:\n[ \t]*:[\w-]+:.*)*")
_CONTAINER = re.compile(
    r"^(?:[ \t]|[-*+:][ \t]|\(?\w{1,4}[.)][ \t]|!!!|\?\?\?|:::|\[\^|<|\\|\$\$)", re.M
)
_DIRECTIVE = re.compile(r"^[ \t%]*verifier:(.*)", re.MULTILINE | re.IGNORECASE)
_PLAIN_DIRECTIVE = re.compile(r"^[ \t]*verifier:.*", re.MULTILINE)


class Mask:
    """`text` is the source without its code and comments; `fenced` are formulas set as code."""

    def __init__(self, source: Source) -> None:
        # The line break in front lets the first line match as any other does.
        self._text = "\n" + source.text
        self._finder = Finder(self._text)
        self._pieces: list[str] = []
        self._copied = 0
        self._in_container = False
        self._last_indented = 0
        self.directives: list[Directive] = []
        self.fenced: list[tuple[int, int]] = []
        if source.syntax == "latex":
            self._mask_latex(source.path.lower().endswith(".rnw"))
        else:
            self._mask_markdown(indents_are_code=source.syntax == "markdown")
        self.text = "".join((*self._pieces, self._text[self._copied :]))[1:]
        if source.syntax == "text":
            self.text = _PLAIN_DIRECTIVE.sub(self._plain_directive, self.text)

    def _blank(self, start: int, end: int, filler: str) -> int:
        self._pieces += self._text[self._copied : start], filler * (end - start)
        self._copied = end
        return end

    def _comment(self, start: int, end: int, margin: int = 0) -> int:
        comment = self._text[start + margin : end].removesuffix("-->")
        if "erifier:" in comment.lower():
            for match in _DIRECTIVE.finditer(comment):
                self.directives.append(Directive(start + margin + match.start() - 1, match[1]))
        return self._blank(start, end, BLANK)

    def _plain_directive(self, match: re.Match[str]) -> str:
        self.directives.append(Directive(match.start(), match[0].partition(":")[2]))
        return BLANK * len(match[0])

    def _block(self, start: int, closing: str, position: int) -> int:
        """Blank up to the closing pattern. Without one, what follows is still read."""
        closer = self._finder.next(closing, position)
        return self._blank(start, closer.end(), "\n") if closer else position

    def _mask_latex(self, has_chunks: bool) -> None:
        if has_chunks:
            self._text = _SWEAVE.sub(lambda chunk: "\n" * len(chunk[0]), self._text)
        text, position = self._text, 0
        while match := _LATEX.search(text, position):
            start, position = match.span()
            if text[start] == "%":
                self._comment(start, position)
            elif match["inline"]:
                self._blank(start, position, CODE)
            elif match["environment"]:
                position = self._block(
                    start, re.escape(f"\\end{{{match['environment']}}}"), position
                )
            elif match["off"] and not _LET.search(text, max(0, start - 60), start):
                position = self._blank(start, self._end_of_false_branch(position), BLANK)
            elif match["last"] and text[start - 1] == "\n":
                is_over = not self._finder.next(r"\\begin\{document\}", position)
                position = self._blank(position, len(text), "\n") if is_over else position

    def _end_of_false_branch(self, position: int) -> int:
        depth, first_end = 1, None
        if not self._finder.next(r"\\fi(?![A-Za-z])", position):
            return position
        for count, match in enumerate(_CONDITIONAL.finditer(self._text, position)):
            depth += bool(match[1]) - (match[2] == "fi")
            if depth == 0 or (depth == 1 and match[2] == "else"):
                return match.end()
            if match[2] == "fi":
                first_end = first_end or match.end()
            if first_end and count > 100:  # some \if... here is a macro that needs no \fi
                break
        return first_end or position

    def _mask_markdown(self, *, indents_are_code: bool) -> None:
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
                if indents_are_code and not prose_fences and self._is_code(start, position):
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

    def _fence(self, opener: re.Match[str]) -> int:
        fence = opener["fence"]
        closing = rf"\n[ \t>]*{fence[0]}{{{min(len(fence), 12)},}}[ \t]*(?=\n|$)"
        closer = self._finder.next(closing, opener.end())
        if closer and _MATH_FENCE.match(opener["info"]):
            options = _OPTIONS.match(self._text, opener.end())
            self.fenced.append(((options or opener).end() - 1, closer.start() - 1))
        if closer is None and fence[0] == "~":  # spacing in a formula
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
        if closer is None or closer.start() > self._finder.paragraph_end(position):
            return position
        end = closer.end()
        if self._text.endswith("{math}", 0, start):
            self.fenced.append((position - 1, closer.start() - 1))
        elif self._text[start - 1] == "$" and _GITHUB_MATH.match(self._text, start, end + 1):
            self._blank(start, position, " ")
            return self._blank(closer.start(), end, " ")
        return self._blank(start, end, CODE)
