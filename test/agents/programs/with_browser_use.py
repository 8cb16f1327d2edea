import sys

from browser_use import Agent, Browser, ChatOpenAI

cdp_url, url = sys.argv[1:]
agent = Agent(
    task="Choose gift wrap.",
    llm=ChatOpenAI(model="gpt-4.1-mini"),
    browser=Browser(cdp_url=cdp_url),
    initial_actions=[{"navigate": {"url": url}}],
    use_vision=False,
    use_judge=False,
)
print(agent.run_sync(max_steps=20).final_result())
