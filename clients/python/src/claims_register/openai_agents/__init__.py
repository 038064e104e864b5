"""The guard for the OpenAI Agents SDK, whose own output guardrails run only after a stream has gone out."""

from .agent import GuardedAgent
from .model import GuardedModel

__all__ = ["GuardedAgent", "GuardedModel"]
