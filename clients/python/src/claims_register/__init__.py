"""A guard for what an agent sends. The adapters are in `claims_register.openai_agents` and `.langchain`."""

from .guard import Guard, Json, NoAnswerError, NoQuoteError, Reply, Result

__all__ = ["Guard", "Json", "NoAnswerError", "NoQuoteError", "Reply", "Result"]
