"""Has the agent perform a language model's replies as they stream, from any server with OpenAI's chat API.

Start `gesture-agent demo --voice`, then: python examples/language_model.py http://localhost:11434/v1 MODEL [REQUESTS]
"""

import os
import sys

from openai import OpenAI  # pip install openai

from agent import Client

PROMPT = """You are an embodied guide, and your words are spoken. Reply in a few short sentences, with no Markdown.
Your gestures follow from your words. To force one, put a tag before a word: [wave], [shrug], [thumbs_up], [nod],
[shake], [point left] (or right, up, down, ahead, behind), [draw arch], or [still] for none. Use tags rarely."""

url, model, requests = (*sys.argv[1:], "tcp://127.0.0.1:5557")[:3]
chat = OpenAI(base_url=url, api_key=os.environ.get("OPENAI_API_KEY", "none")).chat.completions
history = [{"role": "system", "content": PROMPT}]
with Client(requests=requests) as agent:
    for turn, question in enumerate(sys.stdin):
        history += [{"role": "user", "content": question}, {"role": "assistant", "content": ""}]
        for chunk in chat.create(model=model, messages=history[:-1], stream=True):
            if chunk.choices and (piece := chunk.choices[0].delta.content):
                history[-1]["content"] += piece
                agent.say(piece, id=f"reply-{turn}", conversation="chat", more=True)
        agent.say("", id=f"reply-{turn}", conversation="chat")
        print(history[-1]["content"], flush=True)
