"""The hosted providers. Each only builds a request and reads a reply."""

from artjury.lvlm.hosted.providers import anthropic, gemini, openai, qwen

PROVIDERS = {
    "openai": openai.PROVIDER,
    "gemini": gemini.PROVIDER,
    "qwen": qwen.PROVIDER,
    "anthropic": anthropic.PROVIDER,
}
