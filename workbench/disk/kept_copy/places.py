"""A message's place: one number that sorts as a session reads, and gives its neighbours.

From the highest bits down it is the session's number, the thread's (0 is the conversation with
the person), the turn (the person's words or a reply), and the step among the tool calls and
results after that turn.
"""

# How far apart two of each are.
STEP, TURN, THREAD, SESSION = 1, 1 << 8, 1 << 30, 1 << 42


def session_of(place: int) -> int:
    return place // SESSION


def session_span(session: int) -> tuple[int, int]:
    """The first and last place that a session's messages can have."""
    return session * SESSION, (session + 1) * SESSION - 1


def turn_of(place: int) -> int:
    return place - place % TURN


def thread_of(place: int) -> int:
    return place - place % THREAD


def stride(place: int) -> int:
    """How far away its neighbours are. A turn's are turns, however many tools ran between."""
    return STEP if place % TURN else TURN
