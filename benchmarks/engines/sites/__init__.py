"""The engines of the bench, by name."""

from .machina import Machina
from .oscar import Oscar

ENGINES = {engine.name: engine for engine in (Machina(), Oscar())}
