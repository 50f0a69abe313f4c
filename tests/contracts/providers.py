"""Mocks of three providers' chat APIs, on loopback, that refuse what their makers say they refuse.

No hosted model is called. A request is read as one run of blocks: tools, system prompt, messages.
The rules come from the SDKs' types and docstrings, and from Anthropic's "Preserved thinking" page.
The least size of a cached prefix is left out, so that short prompts can be used.
"""

import hashlib
import json
import re
import threading
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import groupby, pairwise

MARKS = ("cache_control", "prompt_cache_breakpoint")
MOST_BREAKPOINTS = 4
LOOKBACK = 20


class Refused(Exception):
    """HTTP 400."""


@dataclass
class Block:
    role: str
    kind: str  # tool, text, thinking, call or result
    value: object  # Text, a signature, or a call's id.
    body: str = ""
    is_breakpoint: bool = False


@dataclass
class Request:
    """What was sent, and how many of its blocks were read from the cache."""

    blocks: list[Block]
    cached: int

    @property
    def text(self):
        return "\n".join(f"{block.value} {block.body}" for block in self.blocks)

    @property
    def system(self):
        return [block.value for block in self.blocks if block.role == "system"]

    @property
    def thoughts(self):
        return sum(block.kind == "thinking" for block in self.blocks)

    def has_cached(self, words):
        return any(block.value == words for block in self.blocks[: self.cached])


@dataclass
class Call:
    """A scripted reply that calls a tool."""

    name: str
    arguments: dict


def digest(blocks):
    parts = [(one.role, one.kind, one.value, one.body) for one in blocks]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def as_json(value):
    return json.dumps(value, sort_keys=True)


def listed(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def tool_block(tool):
    plain = {name: value for name, value in tool.items() if name not in MARKS}
    return Block("tools", "tool", as_json(plain), is_breakpoint="cache_control" in tool)


def check_pairing(blocks):
    """Every call is answered by the results that come straight after it, and nothing else is."""
    waiting = set()
    for block in blocks:
        if block.kind == "call":
            waiting.add(block.value)
        elif block.kind == "result":
            if block.value not in waiting:
                raise Refused(f"The result of {block.value} follows no call.")
            waiting.remove(block.value)
        elif waiting and block.role != "assistant":
            raise Refused(f"The calls {waiting} have no results.")
    if waiting:
        raise Refused(f"The calls {waiting} have no results.")


class Provider:
    """Gives each of `replies` in turn, and then "Noted."."""

    def __init__(self):
        self.replies, self.requests, self._cache = [], [], set()
        provider = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                try:
                    status, answer = 200, provider.answer(body)
                except Refused as refusal:
                    error = {"type": "invalid_request_error", "message": str(refusal)}
                    status, answer = 400, {"type": "error", "error": error, **error}
                data = json.dumps(answer).encode()
                self.send_response(status)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                """Keep the tests' output clean."""

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def accept(self, blocks, ends, written):
        """Read the longest cached prefix among `ends`, cache those in `written`, and reply."""
        check_pairing(blocks)
        found = [end for end in ends if digest(blocks[:end]) in self._cache]
        self.requests.append(Request(blocks, max(found, default=0)))
        self._cache.update(digest(blocks[:end]) for end in written)
        return self.replies.pop(0) if self.replies else "Noted."

    @property
    def new_id(self):
        return f"id_{len(self.requests)}"


class Anthropic(Provider):
    """The Messages API, for a model that thinks before every reply."""

    def answer(self, body):
        blocks = [tool_block(tool) for tool in body.get("tools", ())]
        blocks += [self._block("system", part) for part in listed(body.get("system"))]
        self.check_roles(body["messages"])
        for message in body["messages"]:
            blocks += [self._block(message["role"], part) for part in listed(message["content"])]
        blocks[-1].is_breakpoint |= bool(body.get("cache_control"))
        reply, signature = self.reply_to(blocks)
        said = {"type": "text", "text": reply}
        if isinstance(reply, Call):
            said = {"type": "tool_use", "id": self.new_id, "name": reply.name}
            said["input"] = reply.arguments
        return {
            "id": self.new_id,
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [{"type": "thinking", "thinking": "Hmm.", "signature": signature}, said],
            "stop_reason": "tool_use" if isinstance(reply, Call) else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    def check_roles(self, messages):
        roles = [role for role, _ in groupby(message["role"] for message in messages)]
        if set(roles) - {"user", "assistant"} or roles[0] != "user" or roles[-1] != "user":
            raise Refused(f"Messages must run from a user's to a user's, not {roles}.")
        if not all(message["content"] for message in messages):
            raise Refused("A message is empty.")

    def reply_to(self, blocks):
        """The next reply, and the signature of its thinking."""
        if any(block.kind == "text" and not block.value.strip() for block in blocks):
            raise Refused("A text block is blank.")
        places = [place for place, block in enumerate(blocks) if block.kind == "thinking"]
        # A signature is "<what came before>.<the thinking before>". Thinking may be taken off the
        # start of a history, and not out of its middle.
        for place in places:
            if blocks[place].value.split(".")[0] != self._binding(blocks[:place]):
                raise Refused("The thinking block is bound to a different conversation.")
        for before, after in pairwise(blocks[place].value.split(".") for place in places):
            if after[1] != before[0]:
                raise Refused("A thinking block between two others is missing.")
        marked = [end for end, block in enumerate(blocks, 1) if block.is_breakpoint]
        if len(marked) > MOST_BREAKPOINTS:
            raise Refused(f"There are {len(marked)} cache breakpoints.")
        ends = [end - back for end in marked for back in range(min(end, LOOKBACK))]
        latest = blocks[places[-1]].value.split(".")[0] if places else ""
        return self.accept(blocks, ends, marked), f"{self._binding(blocks)}.{latest}"

    def _binding(self, blocks):
        return digest([block for block in blocks if block.kind != "thinking"])

    def _block(self, role, part):
        match part:
            case {"type": "text", "text": text} if "prompt_cache_breakpoint" not in part:
                block = Block(role, "text", text)
            case {"type": "thinking", "signature": signature} if "cache_control" not in part:
                block = Block(role, "thinking", signature)
            case {"type": "tool_use", "id": call, "input": arguments}:
                block = Block(role, "call", call, as_json(arguments))
            case {"type": "tool_result", "tool_use_id": call, "content": content}:
                block = Block(role, "result", call, " ".join(p["text"] for p in listed(content)))
            case _:
                raise Refused(f"{part} is not a block.")
        block.is_breakpoint = bool(part.get("cache_control"))
        return block


class Bedrock(Anthropic):
    """The Converse API, for the same model. A breakpoint is a block of its own."""

    def answer(self, body):
        self.check_roles(body["messages"])
        if any(one["role"] == other["role"] for one, other in pairwise(body["messages"])):
            raise Refused("Roles must alternate.")
        parts = [("tools", tool) for tool in body.get("toolConfig", {}).get("tools", ())]
        parts += [("system", part) for part in body.get("system", ())]
        parts += [(one["role"], part) for one in body["messages"] for part in one["content"]]
        blocks = []
        for role, part in parts:
            if "cachePoint" in part:
                blocks[-1].is_breakpoint = True
            else:
                blocks.append(self._block(role, part))
        reply, signature = self.reply_to(blocks)
        said = {"text": reply}
        if isinstance(reply, Call):
            call = {"toolUseId": self.new_id, "name": reply.name, "input": reply.arguments}
            said = {"toolUse": call}
        thought = {"reasoningContent": {"reasoningText": {"text": "Hmm.", "signature": signature}}}
        return {
            "output": {"message": {"role": "assistant", "content": [thought, said]}},
            "stopReason": "tool_use" if isinstance(reply, Call) else "end_turn",
            "usage": {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2},
            "metrics": {"latencyMs": 1},
        }

    def _block(self, role, part):
        match part:
            case {"toolSpec": tool}:
                return tool_block(tool)
            case {"text": text}:
                return Block(role, "text", text)
            case {"reasoningContent": {"reasoningText": {"signature": signature}}}:
                return Block(role, "thinking", signature)
            case {"toolUse": call}:
                return Block(role, "call", call["toolUseId"], as_json(call["input"]))
            case {"toolResult": result}:
                return Block(role, "result", result["toolUseId"], as_json(result["content"]))
        raise Refused(f"{part} is not a block.")


class OpenAI(Provider):
    """Chat Completions and Responses. Models from gpt-5.6 on cache only at breakpoints."""

    def answer(self, body):
        blocks = [tool_block(tool) for tool in body.get("tools", ())]
        for item in body.get("messages") or body["input"]:
            blocks += self._blocks(item)
        marked = [end for end, block in enumerate(blocks, 1) if block.is_breakpoint]
        if not re.match(r"gpt-(5\.[6-9]|[6-9])", body["model"]):
            if marked:
                raise Refused("This model takes no prompt_cache_breakpoint.")
            # These match a prefix token by token. Paragraphs are fine enough here.
            blocks = [replace(b, value=part) for b in blocks for part in b.value.split("\n\n")]
            ends = written = range(len(blocks) + 1)
        else:
            is_explicit = body.get("prompt_cache_options", {}).get("mode") == "explicit"
            ends = marked if is_explicit else [*marked, len(blocks)]
            written = ends[-MOST_BREAKPOINTS:]
        reply = self.accept(blocks, ends, written)
        shared = {"id": self.new_id, "model": body["model"]}
        return shared | (self._completion(reply) if "messages" in body else self._response(reply))

    def _blocks(self, item):
        if item.get("type") == "function_call":
            return [Block("assistant", "call", item["call_id"], item["arguments"])]
        if item.get("type") == "function_call_output":
            return [Block("tool", "result", item["call_id"], as_json(item["output"]))]
        role, parts = item["role"], listed(item.get("content"))
        if role == "tool":
            return [Block(role, "result", item["tool_call_id"], as_json(parts))]
        kinds = ("text",)
        if item.get("type") == "message" or any(part.get("type") != "text" for part in parts):
            kinds = ("output_text",) if role == "assistant" else ("input_text",)
        for part in [] if isinstance(item.get("content"), str) else parts:
            if part.get("type") not in kinds or "cache_control" in part:
                raise Refused(f"{part} is not a part of a message of the {role}'s.")
        blocks = [
            Block(role, "text", part["text"], is_breakpoint="prompt_cache_breakpoint" in part)
            for part in parts
        ]
        calls = item.get("tool_calls") or ()
        return blocks + [Block(role, "call", c["id"], c["function"]["arguments"]) for c in calls]

    def _completion(self, reply):
        message = {"role": "assistant", "content": reply}
        if isinstance(reply, Call):
            function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
            call = {"id": self.new_id, "type": "function", "function": function}
            message = {"role": "assistant", "content": None, "tool_calls": [call]}
        reason = "tool_calls" if isinstance(reply, Call) else "stop"
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return {"object": "chat.completion", "created": 0, "choices": [choice]}

    def _response(self, reply):
        text = {"type": "output_text", "text": reply, "annotations": []}
        item = {"type": "message", "role": "assistant", "content": [text]}
        if isinstance(reply, Call):
            item = {"type": "function_call", "call_id": self.new_id, "name": reply.name}
            item["arguments"] = json.dumps(reply.arguments)
        return {
            "object": "response",
            "created_at": 0,
            "status": "completed",
            "output": [item | {"id": f"item_{self.new_id}", "status": "completed"}],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
        }
