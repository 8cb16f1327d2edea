from pydantic_ai import Agent


def stock(item: str) -> str:
    """Says how many of an item are in stock."""
    return "17 in stock"


print(Agent("anthropic:claude-sonnet-4-5", tools=[stock]).run_sync("How many kettles are in stock?").output)
