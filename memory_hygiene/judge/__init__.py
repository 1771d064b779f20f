"""An optional second opinion from a language model. It can object to a page, never verify or edit one."""

from memory_hygiene.judge.classes import classify
from memory_hygiene.judge.objections import examine

__all__ = ["classify", "examine"]
