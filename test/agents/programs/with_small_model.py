"""A plain agent whose tool always fails. Its arguments are the lines in the tool's answer, and the output cap."""
import sys

from openai import OpenAI

lines, max_tokens = map(int, sys.argv[1:])
parameters = {"type": "object", "properties": {"item": {"enum": ["kettle", "toaster"]}}, "required": ["item"]}
tools = [{"type": "function", "function": {"name": "stock", "parameters": parameters}}]
example = {"id": "example", "type": "function", "function": {"name": "stock", "arguments": '{"item": "toaster"}'}}
messages = [
    {"role": "user", "content": "Look up the toaster."},
    {"role": "assistant", "tool_calls": [example]},
    {"role": "tool", "tool_call_id": "example", "content": "Now look up the kettle."},
]
client = OpenAI(max_retries=0)
for _ in range(5):
    reply = client.chat.completions.create(
        model="smol", messages=messages, tools=tools, tool_choice="required", parallel_tool_calls=False, max_tokens=max_tokens
    ).choices[0].message
    answer = "Error: the warehouse is closed. Look up the kettle.\n" * lines
    results = [{"role": "tool", "tool_call_id": call.id, "content": answer} for call in reply.tool_calls or []]
    messages += [reply, *(results or [{"role": "user", "content": "You did not call a tool."}])]
