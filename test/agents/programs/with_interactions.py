from google import genai

client = genai.Client()
common = {"model": "gemini-2.5-flash", "tools": [{"type": "function", "name": "stock"}]}
first = client.interactions.create(input="How many kettles are in stock?", **common)
result = {"type": "function_result", "call_id": first.steps[-1].id, "name": "stock", "result": "17 in stock"}
events = client.interactions.create(input=[result], previous_interaction_id=first.id, stream=True, **common)
print("".join(event.delta.text for event in events if event.event_type == "step.delta"))
