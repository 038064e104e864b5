"""A model on loopback that says what a test tells it to, in OpenAI's APIs, streamed or not, and in Anthropic's."""

import json
import re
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


class Refusal(str):
    """A text that comes in the provider's field for a refusal."""


class ScriptedModel:
    """A line of the script is a text, or a text with a tool to call and perhaps its arguments.

    A text may be a list of its parts. A stream has one character to a chunk.
    """

    def __init__(self):
        self.url, self.script, self.prompts, self.requests = None, deque(), [], []
        self.response_ids = []

    def will(self, *lines):
        self.script, self.prompts, self.requests = deque(lines), [], []

    def answer(self, path, _headers, body):
        if not body:
            return 404, "{}"
        request = json.loads(body)
        self.requests.append(request)
        self.prompts.append(json.dumps(request.get("messages") or request.get("input"), ensure_ascii=False))
        if not self.script:
            return 400, '{"error": {"message": "The script has run out."}}'
        line = self.script.popleft()
        text, tool, *arguments = line if isinstance(line, tuple) else (line, None)
        call = tool and {"name": tool, "arguments": json.dumps(arguments[0] if arguments else {})}
        form = {"responses": response, "messages": anthropic_message}.get(path.split("/")[-1], completion)
        form = text_completion if "prompt" in request else form
        answer = form([text] if isinstance(text, str) else text, call, request)
        self.response_ids += re.findall("resp_[a-p]+", answer)[:1]
        return 200, answer


def new_id(prefix):
    """It has no digits, so that a test can search a whole answer for a figure."""
    return prefix + "_" + uuid.uuid4().hex.translate(str.maketrans("0123456789", "ghijklmnop"))


def completion(parts, call, request):
    text, field = "".join(parts), "refusal" if isinstance(parts[0], Refusal) else "content"
    calls = [{"index": 0, "id": new_id("call"), "type": "function", "function": call}]
    called, reason = ({"tool_calls": calls}, "tool_calls") if call else ({}, "stop")
    head = {"id": "c", "created": 1, "model": "scripted"}
    if not request.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", field: text} | called, "finish_reason": reason}
        if request.get("logprobs"):
            choice["logprobs"] = {"content": [{"token": text, "logprob": 0, "bytes": None, "top_logprobs": []}]}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        return json.dumps(head | {"object": "chat.completion", "choices": [choice], "usage": usage})
    deltas = [{"role": "assistant"}, *({field: letter} for letter in text)]
    if call:
        deltas.append({"tool_calls": [calls[0] | {"function": call | {"arguments": ""}}]})
        deltas.append({"tool_calls": [{"index": 0, "function": {"arguments": call["arguments"]}}]})
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": reason}]
    chunks = (head | {"object": "chat.completion.chunk", "choices": [{"index": 0} | each]} for each in choices)
    return events(*chunks) + "data: [DONE]\n\n"


def text_completion(parts, _call, _request):
    choice = {"index": 0, "text": "".join(parts), "finish_reason": "stop", "logprobs": None}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return json.dumps({"id": "c", "created": 1, "model": "scripted", "choices": [choice], "usage": usage})


def anthropic_message(parts, _call, _request):
    content = [{"type": "text", "text": part} for part in parts]
    head = {"id": "msg", "type": "message", "role": "assistant", "model": "scripted", "stop_reason": "end_turn"}
    return json.dumps(head | {"content": content, "usage": {"input_tokens": 1, "output_tokens": 1}})


def steps_of_a_part(text, at):
    kind, field = ("refusal", "refusal") if isinstance(text, Refusal) else ("output_text", "text")
    part = {"type": kind, field: text, "annotations": []}
    return part, [
        ("content_part.added", at | {"part": part | {field: ""}}),
        *((f"{kind}.delta", at | {"delta": letter, "logprobs": []}) for letter in text),
        (f"{kind}.done", at | {field: text, "logprobs": []}),
        ("content_part.done", at | {"part": part}),
    ]


def response(parts, call, request):
    at = {"item_id": new_id("msg"), "output_index": 0}
    made = [steps_of_a_part(text, at | {"content_index": place}) for place, text in enumerate(parts)]
    message = {"type": "message", "id": at["item_id"], "role": "assistant", "status": "completed"}
    message["content"] = [part for part, _ in made]
    calls = [{"type": "function_call", "id": new_id("fc"), "call_id": new_id("call")} | call] if call else []
    whole = {"id": new_id("resp"), "object": "response", "created_at": 1, "model": "scripted", "status": "completed"}
    whole |= {"tools": [], "tool_choice": "auto", "parallel_tool_calls": False, "output": [message, *calls]}
    if not request.get("stream"):
        return json.dumps(whole)
    steps = [
        ("created", {"response": whole | {"output": [], "status": "in_progress"}}),
        ("output_item.added", {"output_index": 0, "item": message | {"content": []}}),
        *(step for _, own in made for step in own),
        ("output_item.done", {"output_index": 0, "item": message}),
    ]
    for item in calls:
        at = {"output_index": 1, "item_id": item["id"]}
        steps += [
            ("output_item.added", {"output_index": 1, "item": item | {"arguments": ""}}),
            ("function_call_arguments.delta", at | {"delta": item["arguments"]}),
            ("output_item.done", {"output_index": 1, "item": item}),
        ]
    steps.append(("completed", {"response": whole}))
    return events(*({"type": f"response.{name}", "sequence_number": n} | more for n, (name, more) in enumerate(steps)))
