"""A guard for what an agent sends. The adapters are in `claims_register.openai_agents` and `.langchain`."""

from .guard import Guard
from .reply import Reply
from .results import HeldError, Json, NoAnswerError, NoQuoteError, Result, ToolCheck

__all__ = ["Guard", "HeldError", "Json", "NoAnswerError", "NoQuoteError", "Reply", "Result", "ToolCheck"]
