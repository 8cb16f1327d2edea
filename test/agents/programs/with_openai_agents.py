from agents import Agent, Runner, function_tool


@function_tool
def stock(item: str) -> str:
    """Says how many of an item are in stock."""
    return "17 in stock"


agent = Agent(name="Clerk", instructions="Use the tool.", tools=[stock])
print(Runner.run_sync(agent, "How many kettles are in stock?", auto_previous_response_id=True).final_output)
