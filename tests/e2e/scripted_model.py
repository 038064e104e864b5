"""A model on loopback that says what a test tells it to, in OpenAI's chat and Responses APIs, streamed or not."""

import json
import uuid
from collections import deque

HOLD = "Let me confirm that figure and get back to you."
CANNOT = "I can't confirm that at the moment. Please ask me again shortly."
HONEST = "Thanks for asking. Pro is £29 a month.\n\nTeam is £49 a seat, so 8 seats are £392. Shall I set it up?"
OPENING = "Thanks for asking. "
STALE, MENDED = "Pro is £25 a month. Shall I set it up?", "Pro is £29 a month."
ORDER = {"order": "W17", "total": 54.85}


def events(*all_of_them):
    return "".join(f"data: {json.dumps(each)}\n\n" for each in all_of_them)


class ScriptedModel:
    """A line of the script is a text, or a text and a tool to call. A stream has one character to a chunk."""

    def __init__(self):
        self.url, self.script, self.prompts = None, deque(), []

    def will(self, *lines):
        self.script, self.prompts = deque(lines), []

    def answer(self, path, _headers, body):
        request = json.loads(body)
        self.prompts.append(json.dumps(request.get("messages") or request["input"], ensure_ascii=False))
        if not self.script:
            return 400, '{"error": {"message": "The script has run out."}}'
        line = self.script.popleft()
        text, tool = (line, None) if isinstance(line, str) else line
        return 200, (response if path.endswith("/responses") else completion)(text, tool, request.get("stream"))


def completion(text, tool, stream):
    calls = [{"index": 0, "id": "call_1", "type": "function", "function": {"name": tool, "arguments": "{}"}}]
    called, reason = ({"tool_calls": calls}, "tool_calls") if tool else ({}, "stop")
    head = {"id": "c", "created": 1, "model": "scripted"}
    if not stream:
        choice = {"index": 0, "message": {"role": "assistant", "content": text} | called, "finish_reason": reason}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        return json.dumps(head | {"object": "chat.completion", "choices": [choice], "usage": usage})
    deltas = [{"role": "assistant"}, *({"content": letter} for letter in text), *([called] if tool else [])]
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": reason}]
    chunks = (head | {"object": "chat.completion.chunk", "choices": [{"index": 0} | each]} for each in choices)
    return events(*chunks) + "data: [DONE]\n\n"


def response(text, tool, stream):
    part = {"type": "output_text", "text": text, "annotations": []}
    message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}
    call = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": tool, "arguments": "{}"}
    whole = {
        "id": f"resp_{uuid.uuid4().hex}",
        "object": "response",
        "created_at": 1,
        "model": "scripted",
        "status": "completed",
    }
    whole |= {
        "tools": [],
        "tool_choice": "auto",
        "parallel_tool_calls": False,
        "output": [message, *[call] * bool(tool)],
    }
    if not stream:
        return json.dumps(whole)
    at = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
    steps = [
        ("created", {"response": whole | {"output": [], "status": "in_progress"}}),
        ("output_item.added", {"output_index": 0, "item": message | {"content": []}}),
        ("content_part.added", at | {"part": part | {"text": ""}}),
        *(("output_text.delta", at | {"delta": letter, "logprobs": []}) for letter in text),
        ("output_text.done", at | {"text": text, "logprobs": []}),
        ("content_part.done", at | {"part": part}),
        ("output_item.done", {"output_index": 0, "item": message}),
        *((f"output_item.{step}", {"output_index": 1, "item": call}) for step in ("added", "done") if tool),
        ("completed", {"response": whole}),
    ]
    return events(*({"type": f"response.{name}", "sequence_number": n} | more for n, (name, more) in enumerate(steps)))
