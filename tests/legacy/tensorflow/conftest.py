import pytest

from baselines_compat.legacy.tensorflow import api, repairs
from tests.helpers import need


@pytest.fixture(scope="session", autouse=True)
def tf():
    need(api.is_installed(), "the tensorflow extra")
    return api.load()


@pytest.fixture(autouse=True)
def _fresh_graph(tf):
    repairs.silence_deprecations()  # pytest puts the warnings' filters back after each test.
    tf.reset_default_graph()
    yield
    # A session that a test left as the default would be the next test's too.
    while (session := tf.get_default_session()) is not None:
        session.close() if isinstance(session, tf.InteractiveSession) else session.__exit__(None, None, None)
    tf.keras.backend.clear_session()
