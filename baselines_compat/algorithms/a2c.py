"""Advantage actor-critic, the synchronous form of A3C (Mnih et al., 2016): one gradient step on each rollout."""

from torch import Tensor
from torch.nn.functional import mse_loss

from baselines_compat.algorithms.base import Interrupt, Metrics
from baselines_compat.algorithms.config.on_policy import A2C_DEFAULTS, A2CConfig, OneStepConfig
from baselines_compat.algorithms.on_policy import OnPolicy, Rollout
from baselines_compat.experience.progress import Progress
from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.networks.lstm import LstmState
from baselines_compat.optimization.optimizer import RMSProp
from baselines_compat.optimization.tape import Results
from baselines_compat.parallel.world import World


def actor_critic_loss(
    config: OneStepConfig, log_probs: Tensor, entropies: Tensor, values: Tensor, advantages: Tensor, returns: Tensor
) -> tuple[Tensor, dict[str, Tensor]]:
    """The loss, and its terms without their weights."""
    policy_loss = -(advantages * log_probs).mean()
    value_loss = mse_loss(values, returns)
    entropy = entropies.mean()
    loss = policy_loss + config.vf_coef * value_loss - config.ent_coef * entropy
    return loss, {"policy_loss": policy_loss, "value_loss": value_loss, "policy_entropy": entropy}


class A2C(OnPolicy[A2CConfig]):
    saved_as = "A2C"
    defaults = A2C_DEFAULTS
    uses_cuda_graphs = False

    def __init__(self, network: ActorCritic, config: A2CConfig, world: World) -> None:
        super().__init__(network, config, world)
        self.optimizer = RMSProp(
            network.parameters(), world, config.alpha, config.epsilon, config.momentum, one_copy=config.one_copy
        )

    def learn(self, rollout: Rollout, progress: Progress, interrupt: Interrupt) -> Metrics:
        floats, config, lstm_state = self.network.floats, self.config, rollout.lstm_state
        lstm_inputs = () if lstm_state is None else (lstm_state.state, lstm_state.starts)
        batch = (rollout.observations, rollout.actions, floats(rollout.advantages), floats(rollout.returns))
        terms = self.taped(self.backward, *batch, *lstm_inputs)
        self.optimizer.step(config.learning_rate_at(progress), config.max_grad_norm)
        return {name: term.item() for name, term in terms.items()}

    def backward(
        self, observations: Tensor, actions: Tensor, advantages: Tensor, returns: Tensor, *lstm_inputs: Tensor
    ) -> Results:
        outputs, values = self.network(observations, LstmState(*lstm_inputs) if lstm_inputs else None)
        log_probs, entropies = self.network.distribution.log_prob_and_entropy(outputs, actions)
        loss, terms = actor_critic_loss(self.config, log_probs, entropies, values, advantages, returns)
        self.optimizer.backward(loss)
        return terms
