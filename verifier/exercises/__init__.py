"""Exercises with exact keys: draw, solve, mark and export."""

from verifier.exercises.exercise import Exercise, Key, Mistake, Part
from verifier.exercises.exports import export
from verifier.exercises.generation import generate_exercises
from verifier.exercises.grading import Mark, grade

__all__ = ["Exercise", "Key", "Mark", "Mistake", "Part", "export", "generate_exercises", "grade"]
