from verifier.documents import checker


def test_several_processes_give_the_report_of_one(tmp_path, monkeypatch):
    chapters = [f"ch{number}" for number in range(8)]
    inputs = "".join(rf"\input{{{name}}} $2 \half = 1$" for name in [*chapters, "lost"])
    (tmp_path / "book.tex").write_text(r"\documentclass{book}\newcommand{\half}{0.5}" + inputs)
    for number, name in enumerate(chapters):
        step = rf"$m = {number} a$, so $v = (m + b)^2 = {number}^2 a^2 + 2 m b + b^2$. "
        text = step * 10 + rf"$\half + {number} = 3.5$" + "\n% verifier: ignore\n% verifier: no\n"
        (tmp_path / f"{name}.tex").write_text(text)
    monkeypatch.setattr(checker, "_WORTH_A_PROCESS", 1)
    alone, shared = (checker.check_paths(tmp_path, processes=n).as_json() for n in (1, 3))
    assert shared == alone
    assert (alone["summary"]["wrong"], alone["files"], len(alone["skipped"])) == (7, 9, 1)
    assert len(alone["errors"]) == len(alone["warnings"]) == 8
