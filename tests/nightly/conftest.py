from support.services import chat_fixture, github_fixture, gitlab_fixture  # noqa: F401
