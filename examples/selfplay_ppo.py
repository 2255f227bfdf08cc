"""PPO by self-play: one policy takes both seats in the vector environment.

pip install . torch
python examples/selfplay_ppo.py [--steps 1000000] [--game kalah]
"""

import argparse
from typing import NamedTuple

import torch
from gymnasium.vector import AutoresetMode
from torch import Tensor, nn

import kboo

ENVS, HORIZON = 256, 32  # a rollout is so many steps of so many games
EPOCHS, BATCH = 3, 1024
LAMBDA, CLIP, ENTROPY, LEARNING_RATE = 0.85, 0.2, 0.02, 0.002


class Policy(nn.Module):
    def __init__(self, rules: kboo.Rules) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Linear(rules.observation_size, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU()
        )
        self.logits, self.value = nn.Linear(64, rules.action_count), nn.Linear(64, 1)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """A logit for each action, and the value for the player who is to move."""
        features = self.trunk(observations.float())
        return self.logits(features).masked_fill(~masks, -1e9), self.value(features).tanh().squeeze(1)


class Rollout(NamedTuple):
    """Each has the shape `[steps, games, …]`."""

    observations: Tensor
    masks: Tensor
    actions: Tensor
    log_chances: Tensor
    values: Tensor
    rewards: Tensor
    signs: Tensor


def lambda_returns(
    rewards: Tensor, signs: Tensor, values: Tensor, last_values: Tensor, lambda_: float
) -> Tensor:
    """The return of each step, for the player who took it.

    A reward is that of the player who acted, but the next value is that of whoever moves next. So `signs`
    is -1 where the turn passes, 1 where the same player moves again, as after a last seed in Kalah's bank,
    and 0 where the game ends.
    """
    returns, later, next_values = torch.empty_like(rewards), last_values, last_values
    for step in reversed(range(len(rewards))):
        later = returns[step] = rewards[step] + signs[step] * (lambda_ * later + (1 - lambda_) * next_values)
        next_values = values[step]
    return returns


def log_chance(logits: Tensor, actions: Tensor) -> Tensor:
    return logits.log_softmax(1).gather(1, actions[:, None])[:, 0]


def collect(
    envs: kboo.KbooVectorEnv, policy: Policy, seen: Tensor, seats: Tensor
) -> tuple[Rollout, Tensor, Tensor]:
    """Plays on from what is `seen` by `seats`. Gives the steps, and those two as they are afterwards."""
    steps = []
    for _ in range(HORIZON):
        masks = torch.from_numpy(envs.action_masks())
        logits, values = policy(seen, masks)
        chances = logits.softmax(1)
        actions = chances.multinomial(1)[:, 0]
        observations, rewards, terminated, _, info = envs.step(actions.numpy())
        next_seats = torch.from_numpy(info["seat"])
        signs = torch.where(next_seats == seats, 1.0, -1.0) * torch.from_numpy(~terminated)
        steps.append(
            (seen, masks, actions, log_chance(logits, actions), values, torch.from_numpy(rewards), signs)
        )
        seen, seats = torch.from_numpy(observations), next_seats
    return Rollout(*(torch.stack(column) for column in zip(*steps, strict=True))), seen, seats


def learn(policy: Policy, optimizer: torch.optim.Optimizer, rollout: Rollout, returns: Tensor) -> None:
    flat, returns = Rollout(*(column.flatten(0, 1) for column in rollout)), returns.flatten()
    advantages = (returns - flat.values) / (returns - flat.values).std()
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(returns)).chunk(len(returns) // BATCH):
            logits, values = policy(flat.observations[rows], flat.masks[rows])
            entropies = -(logits.softmax(1) * logits.log_softmax(1)).sum(1)
            ratios = (log_chance(logits, flat.actions[rows]) - flat.log_chances[rows]).exp()
            gains = torch.minimum(
                ratios * advantages[rows], ratios.clamp(1 - CLIP, 1 + CLIP) * advantages[rows]
            )
            loss = (values - returns[rows]).square() - gains - ENTROPY * entropies
            optimizer.zero_grad()
            torch.autograd.backward(loss.mean())
            optimizer.step()


def train(rules: kboo.Rules, steps: int, seed: int) -> Policy:
    torch.manual_seed(seed)
    policy = Policy(rules)
    optimizer = torch.optim.Adam(policy.parameters())
    # With SAME_STEP every step is a move. Gymnasium's default spends one on each reset.
    envs = kboo.KbooVectorEnv(ENVS, rules, None, opening_moves=4, autoreset_mode=AutoresetMode.SAME_STEP)
    observations, info = envs.reset(seed=seed)
    seen, seats = torch.from_numpy(observations), torch.from_numpy(info["seat"])
    for done in range(0, steps, ENVS * HORIZON):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / steps)
        with torch.no_grad():
            rollout, seen, seats = collect(envs, policy, seen, seats)
            _, last_values = policy(seen, torch.from_numpy(envs.action_masks()))
        returns = lambda_returns(rollout.rewards, rollout.signs, rollout.values, last_values, LAMBDA)
        learn(policy, optimizer, rollout, returns)
    return policy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--game", default="kalah", help="a preset, or a file with a [game] table")
    parser.add_argument("--steps", type=int, default=1_000_000, help="the moves to learn from")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(1)  # the network is too small for more
    rules = kboo.Rules(options.game, inputs="rich")
    policy = train(rules, options.steps, options.seed).requires_grad_(False)

    def evaluate(observations: object, masks: object) -> tuple[Tensor, Tensor]:
        return policy.forward(torch.as_tensor(observations), torch.as_tensor(masks))

    # With no simulations a Searcher plays the bare policy. With some, it uses the value too.
    for nodes in (0, 16):
        result = kboo.match(
            kboo.Searcher(evaluate, nodes, game=rules), "greedy", games=400, seed=options.seed
        )
        interval = f"{result.score_low:.2f} to {result.score_high:.2f}"
        print(f"at {nodes} simulations, against greedy: score {result.score:.2f} ({interval})")


if __name__ == "__main__":
    main()
