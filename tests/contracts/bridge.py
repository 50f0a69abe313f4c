"""A LlamaIndex LLM that sends its prompts through Anthropic's own SDK.

LlamaIndex's Anthropic package does not run with the pinned SDK, so its blocks are mapped here.
"""

from anthropic import Anthropic
from llama_index.core.base.llms.types import ChatMessage, TextBlock, ThinkingBlock, ToolCallBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM


def llamaindex_claude(mock):
    def respond(messages, **_):
        with Anthropic(api_key="none", base_url=mock.url, max_retries=0) as client:
            reply = client.messages.create(
                model="claude-fable-5-1",
                max_tokens=100,
                system="\n".join(one.content for one in messages if one.role == "system"),
                messages=[_sent(one) for one in messages if one.role != "system"],
            )
        return ChatMessage(role="assistant", blocks=[_received(part) for part in reply.content])

    return MockFunctionCallingLLM(response_generator=respond, is_chat_model=True)


def _sent(message):
    parts = [_part(block) for block in message.blocks]
    if message.role != "tool":
        return {"role": message.role.value, "content": parts}
    call = message.additional_kwargs["tool_call_id"]
    result = {"type": "tool_result", "tool_use_id": call, "content": parts}
    return {"role": "user", "content": [result]}


def _part(block):
    if isinstance(block, ThinkingBlock):
        return {"type": "thinking", "thinking": block.content, **block.additional_information}
    if isinstance(block, ToolCallBlock):
        call = {"id": block.tool_call_id, "name": block.tool_name, "input": block.tool_kwargs}
        return {"type": "tool_use", **call}
    return {"type": "text", "text": block.text}


def _received(part):
    if part.type == "thinking":
        signed = {"signature": part.signature}
        return ThinkingBlock(content=part.thinking, additional_information=signed)
    if part.type == "tool_use":
        return ToolCallBlock(tool_call_id=part.id, tool_name=part.name, tool_kwargs=part.input)
    return TextBlock(text=part.text)
