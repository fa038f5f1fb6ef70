"""The one way to ask a language model: `context.resources.llm().answer(prompts, task)`."""
