"""Errors that scripts may raise or catch, though nothing here raises them."""

from baselines_compat.envs.error import Error, Unregistered

for _name in (
    "APIConnectionError APIError AlreadyPendingCallError AuthenticationError ClosedEnvironmentError DoubleWrapperError "
    "InvalidAction InvalidFrame InvalidRequestError NoAsyncCallError RateLimitError ResetNotAllowed "
    "RetriesExceededError UnseedableEnv VideoRecorderError WrapAfterConfigureError"
).split():
    globals()[_name] = type(_name, (Error,), {"__module__": __name__})


class UnregisteredBenchmark(Unregistered):
    pass
