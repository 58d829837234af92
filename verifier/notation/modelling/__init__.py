"""What declarations and queries mean. `verifier.notation.model` is the way in.

- Declarations: `reading`, `definitions`, `declaring`, `laws`.
- Outcomes and their weights: `spaces`, `dependence`, `observing`, `continuous`, `rows`.
- Evaluation: `interpreter`, `calls`, `statements`, `comparison`, `symbolic`, `values`, `outcomes`.
- Queries: `queries` names those in `moments`, `risks`, `projections` and `lists`.
- Answers: `answers`, `remarks`, `summary`, `figures`, `writing`, `lettering`.
- Worked steps: `explaining`, `working`, `steps`, and an `explain_` module for each kind of query.
"""
