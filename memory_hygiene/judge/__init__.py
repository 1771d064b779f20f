"""An optional second opinion from a language model. It can object to a page, never verify or edit one."""

from memory_hygiene.judge.classes import Classified, classify
from memory_hygiene.judge.objections import examine
from memory_hygiene.judge.opinions import Opinion

__all__ = ["Classified", "Opinion", "classify", "examine"]
