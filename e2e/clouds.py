"""Other scenarios again, with Claude Code on Amazon Bedrock or Vertex AI."""

import dataclasses
import functools
from collections.abc import Callable

import bedrock
from agents import Claude
from guarded import guard
from lasting import revive, setup
from sandbox import check
from scenarios import Inapplicable, Stage, proxy
from wrapped import wrap, wrap_chained


class OnCloud(Claude):
    cloud: str

    def log_in(self, model_url: str) -> None:
        del self.sandbox.environment["ANTHROPIC_API_KEY"]
        self.sandbox.environment[f"CLAUDE_CODE_USE_{self.cloud.upper()}"] = "1"
        self.model_url = model_url

    def base_url(self, url: str) -> str:
        return url if url == self.model_url else f"{url}/u/{self.cloud}"


class OnBedrock(OnCloud):
    cloud = "bedrock"

    def log_in(self, model_url: str) -> None:
        super().log_in(model_url)
        self.sandbox.environment.update(AWS_REGION=bedrock.REGION, AWS_PROFILE="work")
        self.sandbox.write(
            self.sandbox.home / ".aws/credentials",
            f"[work]\naws_access_key_id = {bedrock.KEY_ID}\n"
            f"aws_secret_access_key = {bedrock.SECRET}\naws_session_token = {bedrock.SESSION}\n",
        )

    def point_at(self, url: str) -> None:
        self.sandbox.environment["ANTHROPIC_BEDROCK_BASE_URL"] = self.base_url(url)


class OnBedrockWithKey(OnBedrock):
    def log_in(self, model_url: str) -> None:
        OnCloud.log_in(self, model_url)
        self.sandbox.environment["AWS_BEARER_TOKEN_BEDROCK"] = bedrock.TOKEN


class OnVertex(OnCloud):
    cloud = "vertex"

    def log_in(self, model_url: str) -> None:
        super().log_in(model_url)
        self.sandbox.environment.update(
            ANTHROPIC_VERTEX_PROJECT_ID="dummy-project",
            CLOUD_ML_REGION="europe-west1",
            CLAUDE_CODE_SKIP_VERTEX_AUTH="1",
        )

    def point_at(self, url: str) -> None:
        self.sandbox.environment["ANTHROPIC_VERTEX_BASE_URL"] = f"{self.base_url(url)}/v1"


def _on(cloud: type[OnCloud], scenario: Callable[[Stage], str], stage: Stage) -> str:
    if not isinstance(stage.agent, Claude):
        raise Inapplicable
    agent = cloud(stage.sandbox)
    agent.log_in(stage.model_url)
    if scenario is wrap:
        stage.sandbox.environment["SQUEEZE_UPSTREAMS"] = f"{agent.cloud}={stage.model_url}"
    note = scenario(dataclasses.replace(stage, agent=agent))
    if not isinstance(agent, OnBedrock):
        return note
    verdicts = stage.model.authorized
    check(verdicts and all(verdicts), f"Bedrock would have answered {verdicts}")
    return f"{note}; the mock authorized all {len(verdicts)} requests"


SCENARIOS: dict[str, Callable[[Stage], str]] = {
    f"{name}-{scenario.__name__.replace('_', '-')}": functools.partial(_on, cloud, scenario)
    for name, cloud, scenarios in [
        ("bedrock", OnBedrock, [proxy, guard, wrap, wrap_chained, setup, revive]),
        ("bedrock-key", OnBedrockWithKey, [wrap_chained]),
        ("vertex", OnVertex, [proxy, guard, wrap, wrap_chained, revive]),
    ]
    for scenario in scenarios
}
