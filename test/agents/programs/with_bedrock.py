import boto3

client = boto3.client("bedrock-runtime", region_name="us-east-1")
tools = [{"toolSpec": {"name": "stock", "inputSchema": {"json": {"type": "object"}}}}]
common = {"modelId": "amazon.nova-lite-v1:0", "toolConfig": {"tools": tools}}
messages = [{"role": "user", "content": [{"text": "How many kettles are in stock?"}]}]
reply = client.converse(messages=messages, **common)["output"]["message"]
result = {"toolUseId": reply["content"][-1]["toolUse"]["toolUseId"], "content": [{"text": "17 in stock"}]}
messages += [reply, {"role": "user", "content": [{"toolResult": result}]}]
events = client.converse_stream(messages=messages, **common)["stream"]
print("".join(event["contentBlockDelta"]["delta"]["text"] for event in events if "contentBlockDelta" in event))
