import sys

from langchain.agents import create_agent


def stock(item: str) -> str:
    """Says how many of an item are in stock."""
    return "17 in stock"


agent = create_agent(sys.argv[1], tools=[stock])
print(agent.invoke({"messages": "How many kettles are in stock?"})["messages"][-1].text)
