import sys

import litellm

tools = [{"type": "function", "function": {"name": "stock", "parameters": {"type": "object", "properties": {}}}}]
messages = [{"role": "user", "content": "How many kettles are in stock?"}]
while True:
    chunks = list(litellm.completion(sys.argv[1], messages, tools=tools, stream=True))
    reply = litellm.stream_chunk_builder(chunks).choices[0].message
    if not reply.tool_calls:
        break
    messages += [reply, {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": "17 in stock"}]
print(reply.content)
