"""The guard for LangChain and LangGraph, which stream a model's text before any middleware sees it."""

from .agent import create_guarded_agent
from .model import GuardedChatModel

__all__ = ["GuardedChatModel", "create_guarded_agent"]
