"""What is not typeset in LaTeX: comments, verbatim text, false branches and code chunks."""

import re

from verifier.documents.finding.masking import BLANK, CODE, Mask

_LATEX = re.compile(
    r"""%.*|\\(?=[\\%vlmpuhSbie])(?:[\\%]
    | (?P<inline> verb\*?(?P<mark>[^A-Za-z\s*]).{0,500}?(?P=mark)
        | (?:lstinline|mintinline\{\w+\}|pyv?|pyginline)(?:\[[^\]\n]{0,200}\])?
          (?: \{[^}\n]{0,500}\} | (?P<edge>[|!+$]).{0,500}?(?P=edge) )
        | (?:url|href|path|Sexpr)\{(?:[^{}\n]|\{[^{}\n]{0,200}\}){0,500}\} )
    | begin\{(?P<environment>[BL]?[Vv]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?
        | Sinput|Soutput|Scode|Highlighting|py(?:code|block|console)|sage(?:silent|block)|code)\}
    | (?P<off>iffalse(?![A-Za-z])|if0(?=\s))
    | (?P<last>end\{document\}|endinput(?![A-Za-z])) )""",
    re.VERBOSE,
)
_SWEAVE = re.compile(r"^<<.*>>=.*(?:\n(?!@).*)*", re.MULTILINE)
_CONDITIONAL = re.compile(r"\\(?:(if(?!f\b|thenelse)[A-Za-z@]*)|(fi|else))(?![A-Za-z])")
_LET = re.compile(r"\\let\s*\\[A-Za-z@]+\s*=?\s*$")


class LatexMask(Mask):
    def _scan(self) -> None:
        if self._source.path.lower().endswith(".rnw"):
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
