"""A tool-using agent in the standard library alone. It knows nothing of Turnscope.

    turnscope record -- python3 examples/python_agent.py "Which file here is the largest?"

It talks to OpenAI with OPENAI_API_KEY, or to any compatible server at OPENAI_BASE_URL. MODEL names the model.
"""

import json
import os
import sys
import urllib.error
import urllib.request

BASE_URL = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
MAX_TURNS = 8

LIST_FILES = {
    "name": "list_files",
    "description": "List the files of the current folder, with their sizes in bytes.",
    "parameters": {"type": "object", "properties": {}},
}


def list_files():
    return "\n".join(f"{name} {os.path.getsize(name)}" for name in sorted(os.listdir()) if os.path.isfile(name))


def ask(messages):
    body = {
        "model": os.environ.get("MODEL", "gpt-5-mini"),
        "messages": messages,
        "tools": [{"type": "function", "function": LIST_FILES}],
    }
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY', 'none')}"}
    request = urllib.request.Request(f"{BASE_URL}/chat/completions", json.dumps(body).encode(), headers)
    try:
        with urllib.request.urlopen(request) as response:
            return json.load(response)["choices"][0]["message"]
    except urllib.error.HTTPError as error:
        sys.exit(f"The model call failed with {error.code}: {error.read().decode()}")


def main(question):
    messages = [
        {"role": "system", "content": "You answer questions about the current folder."},
        {"role": "user", "content": question},
    ]
    for _ in range(MAX_TURNS):
        reply = ask(messages)
        calls = reply.get("tool_calls")
        if not calls:
            print(reply["content"])
            return
        messages.append({"role": "assistant", "content": reply.get("content"), "tool_calls": calls})
        messages += [{"role": "tool", "tool_call_id": call["id"], "content": list_files()} for call in calls]
    sys.exit(f"No answer after {MAX_TURNS} turns.")


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]) or "Which file here is the largest?")
