"""What an agent says to the tools. The scripts run in order on one store, so later ones can recall earlier ones."""

import json

# In two parts, so that no scanner takes it for a real one.
CREDENTIAL = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
GOAL = "Choose a store for shopping carts that survives a restart and answers within 20 ms."


class Agent:
    """Calls the tools, stays in the session of the last reply, and records every reply under one script's name."""

    def __init__(self, tools, recording, script):
        self._tools, self._recording, self._script = tools, recording, script
        self._session = None
        self._opening = None

    def begin(self, name):
        """The next call goes without an id, and the session that it opens is known by this name."""
        self._session, self._opening = None, name

    def resume(self, name):
        self._session = self._recording.sessions[name]

    def call(self, tool, case, /, *, called=None, **arguments):
        if self._session and tool != "recall":
            arguments.setdefault("sessionId", self._session)
        text, failed = self._tools.send(tool, arguments)
        reply = json.loads(text)
        assert CREDENTIAL not in text
        if self._opening:
            self._session = self._recording.sessions[self._opening] = reply["sessionId"]
            self._opening = None
        self._recording.add(self._script, f"{called or tool}{' error' if failed else ''}: {case}", reply)
        return reply

    def step(self, case, number, thought, tool="sequential_thinking", **more):
        usual = {"thought": thought, "thoughtNumber": number, "totalThoughts": 6, "nextThoughtNeeded": True}
        return self.call(tool, case, **usual | more)

    def add(self, case, content, **more):
        return self.call("branch-thinking", case, content=content, **more)

    def command(self, kind, case, /, **arguments):
        return self.call("branch-thinking", case, called=f"command {kind}", command={"type": kind, **arguments})

    def recall(self, mode, case, /, **arguments):
        return self.call("recall", case, called=f"recall {mode}", **arguments)

    def id_of(self, name):
        return self._recording.sessions[name]


def first_contact(agent):
    agent.recall("sessions", "of an empty store")
    agent.command("list", "with no session")
    agent.command("setState", "with no session", state="completed")
    agent.call("recursive_thinking", "with no session", action="iterate", response="An answer.")


def debugging(agent):
    restart = "Restarting the workers should clear the duplicate emails."
    agent.begin("debugging")
    agent.step("opening", 1, "Since Tuesday about 40 customers a day get their invoice email twice.")
    agent.step("a credential", 2, f"I fetched the worker logs with the token {CREDENTIAL} from the runbook.")
    agent.step("a fact", 3, "The queue's visibility timeout is 30 seconds.")
    agent.step("a contradiction", 4, "The queue's visibility timeout is five minutes.")
    agent.step("resting on it", 5, "Given thought 4, I will look at the PDF renderer next.")
    agent.command("findContradictions", "one is open")
    correction = "The five minutes belong to the queue's alarm, and the visibility timeout is 30 seconds."
    agent.step("a revision", 6, correction, isRevision=True, revisesThought=4, needsMoreThoughts=True)
    provider = {"branchId": "provider", "branchFromThought": 1}
    agent.step("a branch", 7, "The provider's webhook is switched off in production.", **provider)
    withdrawal = "I was wrong about that: the provider's webhook is not switched off in production."
    agent.step("a withdrawal in words", 8, withdrawal, branchId="provider")
    agent.command("setState", "a dead end", branchId="provider", state="dead_end", reason="Its log shows no fault.")
    agent.step("a plan", 9, restart)
    agent.step("a retry", 9, restart)
    agent.step("a missing reference", 10, "Only invoices above 200 lines are affected.", revisesThought=42)
    agent.step("a loop", 11, restart)
    agent.step("an exact repeat", 12, "Since Tuesday about 40 customers a day get their invoice email twice.")
    agent.step("another fact", 13, "The send job is idempotent.")
    agent.step("its negation", 14, "The send job is not idempotent.")
    conclusion = "Long invoices render for longer than the visibility timeout, so a second worker sends them again."
    agent.step("concluding with a finding open", 15, conclusion, nextThoughtNeeded=False)


def design(agent):
    def link(branch, kind, reason):
        return [{"toBranch": branch, "type": kind, "reason": reason, "strength": 0.8}]

    agent.begin("design")
    agent.command("newSession", "with a goal", goal="Choose a store for shopping carts.")
    agent.command("setGoal", "sharpened", goal=GOAL)
    opening = agent.add(
        "on the main line",
        "Shopping carts must survive a restart. Who is on call over the holidays?",
        type="observation",
        keyPoints=["carts must be durable"],
    )
    redis = agent.add(
        "a hypothesis",
        "Redis could hold the shopping carts, assuming that all carts fit in memory.",
        branchId="redis",
        parentBranchId="main",
        type="hypothesis",
        confidence=0.6,
        keyPoints=["fast reads", "memory bound"],
    )
    agent.command("toggleAutoEval", "off")
    agent.add("on the active branch", "The cart database has spare capacity. A cart is about 2 KB.", confidence=0.7)
    agent.add("a consequence", "Since all carts fit in memory, one Redis node is probably enough.", confidence=0.5)
    agent.add(
        "a rival",
        "The cart database has no spare capacity. A cart is about 2 KB.",
        branchId="postgres",
        parentBranchId="main",
        confidence=0.7,
        crossRefs=link("redis", "contradictory", "They disagree about capacity"),
    )
    postgres = agent.add(
        "a measurement",
        "A PostgreSQL table of shopping carts answered in 4 ms in the load test, and kept every cart after a restart.",
        type="validation",
        confidence=0.9,
        keyPoints=["4 ms reads"],
        crossRefs=link("main", "supports", "Meets the durability need"),
    )
    # Asked early: among more branches, pairs come so close that their order differs between processors.
    agent.command("compareProfiles", "of three branches")
    agent.add(
        "a third option",
        "A PostgreSQL replica of the shopping carts table answered in 5 ms in the load test.",
        branchId="replica",
        parentBranchId="postgres",
        crossRefs=link("postgres", "builds_upon", "Same table"),
    )
    agent.add(
        "a ring of links",
        "Failover of the shopping carts goes to a standby, which also serves the nightly reports.",
        branchId="postgres",
        crossRefs=link("replica", "builds_upon", "Needs the replica"),
    )
    agent.add("an unnamed branch", "A signed cookie could carry the shopping cart.", parentBranchId="main")
    agent.add("a missing branch", "A cookie holds 4 KB at most.", crossRefs=link("nowhere", "alternative", "None"))
    agent.add("with no evaluation", "Browsers send the cookie with every request.")
    agent.add("drifting", "Tulip bulbs are planted in autumn.")
    agent.add("an untested hypothesis", "Slugs may be eating the lettuce.", type="hypothesis")
    agent.add("a hedge", "The roses probably have mildew.")
    agent.command("toggleAutoEval", "on")

    agent.command("list", "every branch")
    agent.command("focus", "another branch", branchId="redis")
    agent.command("history", "with cross-references", branchId="postgres")
    agent.command("evaluate", "the active branch")
    agent.command("configAutoEval", "showing")
    changes = {"threshold": 0.95, "thresholds": {"excellent": 0.99}, "weights": {"coherence": 0.3}}
    agent.command("configAutoEval", "changing", data=changes)
    agent.command("evaluate", "under the pivot threshold", branchId="branch-1")
    agent.command("statistics", "of five branches")
    agent.command("findContradictions", "between rivals")
    # With checks off there are no findings.
    for circle in agent.command("detectCircular", "a ring")["circularPaths"][:1]:
        agent.command("dismiss", "the ring", data={"id": circle["id"]})
    agent.command("findSimilar", "with a limit", query="carts in Redis memory", data={"limit": 2})
    agent.command("jumpToRelated", "from a measurement", data={"thoughtId": postgres["thoughtId"], "limit": 2})
    agent.command("semanticPath", "across branches", fromThoughtId=redis["thoughtId"], toThoughtId=opening["thoughtId"])
    agent.command("findStrongestPaths", "for a query", query="PostgreSQL load test")
    agent.command("suggestMerges", "alike branches")
    agent.command("detectDrift", "off the subject")
    agent.command("detectKnowledgeGaps", "an open question", branchId="main")
    agent.command("detectKnowledgeGaps", "untested and hedged claims", branchId="branch-1")
    catalogue = [
        {"name": "redis_info", "description": "Show how much memory a Redis node uses"},
        {"name": "send_fax", "description": "Send a fax"},
    ]
    agent.command("suggestTools", "from the agent's own", data={"tools": catalogue})
    agent.command("suggestTools", "from the built-in list", branchId="replica")
    imagined = agent.command("generateCounterfactuals", "of an assumption")
    agent.command("history", "of a generated branch", branchId=imagined["scenarios"][0])
    agent.command("synthesizeDialectical", "of rivals", data={"branch1Id": "redis", "branch2Id": "postgres"})
    agent.command("merge", "without clashes", branchId="replica", into="postgres")
    agent.command("merge", "with a clash", branchId="redis", into="postgres")
    agent.command("prune", "all that is not perfect", threshold=0.99)
    agent.add(
        "a thought and a command",
        "We will keep shopping carts in PostgreSQL, because it survives a restart and answers within 20 ms.",
        branchId="postgres",
        type="decision",
        confidence=0.95,
        command={"type": "list"},
    )
    agent.command("export", "too large for both forms")


def transfer(agent):
    agent.begin("transfer")
    agent.command("newSession", "to export", goal="Pick a log format.")
    agent.add("with a key point", "JSON lines are easy to parse.", branchId="json", keyPoints=["easy"], confidence=0.8)
    agent.step("a step of another tool", 2, "Syslog is what the routers already send.")
    agent.step("a revision", 3, "Logfmt lines are easy to read and to parse.", revisesThought=2)
    agent.command("history", "with a revision", branchId="main")
    exported = agent.command("export", "both forms")
    agent.begin("imported")
    agent.command("import", "the lossless form", data=exported)
    # An import keeps its times, and sessions written at the same time are listed in the order of their random ids.
    agent.step("after a lossless import", 4, "The collector reads logfmt.")
    agent.command("list", "after a lossless import")
    agent.begin("imported entities")
    agent.command("import", "the original's form", data={key: exported[key] for key in ("entities", "relations")})
    agent.add("after importing entities", "Every language has a JSON library.", branchId="json")
    agent.command("history", "after importing entities", branchId="json")


def rat(agent):
    def step(case, number, thought, **more):
        agent.step(case, number, thought, "rat", totalThoughts=5, **more)

    agent.begin("rat")
    step("opening", 1, "The nightly build takes 50 minutes, because 3 of its 12 stages recompile every C++ file.")
    step("padding", 2, "It is important to think carefully about the various aspects of this situation.")
    step("a revision", 3, "The compiler cache misses because its key holds the build date.", revisesThought=2)
    step("a branch", 4, "A larger runner would halve the build time.", branchId="hardware", branchFromThought=1)
    conclusion = "Therefore we drop the date from the cache key, which cut a trial build to 9 minutes."
    step("concluding", 5, conclusion, nextThoughtNeeded=False)


def refinement(agent):
    def start(name, task, **more):
        agent.begin(name)
        agent.call("recursive_thinking", f"{name}, start", action="start", task=task, **more)

    def iterate(case, response=None, **more):
        agent.call("recursive_thinking", case, action="iterate", response=response, **more)

    start("confident", "Design a rate limiter for the public API. It must not add more than 5 ms.")
    iterate("a percentage in the text", "Count requests in fixed windows of a minute. Confidence: 55%")
    iterate("no confidence", "Use a token bucket for each key. Clock skew between nodes is still an open issue.")
    iterate("a confidence by itself", confidence=0.7)
    iterate("ends confident", "Use a token bucket for each key, refilled by the gateway's clock.", confidence=0.92)

    answer = "Sort the photos by their EXIF date."
    start("stalled", "Order the holiday photos.", config={"minConfidence": 0.95, "maxIterations": 6})
    iterate("a first answer", answer, confidence=0.6)
    iterate("unchanged", answer, confidence=0.5)
    iterate("ends stalled", answer, confidence=0.5)

    start("shallow", "Name the new meeting room.", maxDepth=1)
    iterate("ends at its depth", "Call it Lighthouse. Confidence: 4/10")


def recollection(agent):
    agent.begin("recollection")
    agent.step("the same problem again", 1, "Some customers get their invoice email twice since Friday.")
    loose = {"thought_number": "2", "next_thought_needed": "true", "branchId": "null", "revisesThought": 0, "mood": 1}
    agent.call("sequential_thinking", "loose arguments", thought="Die Warteschlange ist seit gestern voll.", **loose)
    agent.recall("search", "in other words", query="customers get duplicate invoice emails", limit=2)
    agent.recall(
        "search", "verbatim, in all projects", query="Only invoices above 200 lines", limit=1, allProjects=True
    )
    agent.recall("brief", "of a debugging chain", sessionId=agent.id_of("debugging"))
    agent.recall("brief", "of a design", sessionId=agent.id_of("design"))
    agent.recall("brief", "shortened", sessionId=agent.id_of("confident"), maxChars=400)
    agent.recall("thoughts", "from the start", sessionId=agent.id_of("debugging"), cursor="0")
    agent.recall("sessions", "the latest", limit=4)


def mistakes(agent):
    agent.resume("transfer")
    agent.call("sequential_thinking", "no thought", thoughtNumber=1)
    agent.step("a blank thought", 4, "  ")
    agent.step("a negative number", -1, "A step.")
    agent.step("a fractional number", 1.5, "A step.", "rat")
    agent.step("no flag", 4, "A step.", nextThoughtNeeded="perhaps")
    agent.step("a thought too long", 4, "word " * 30_001)
    agent.step("a name too long", 4, "A step.", branchId="b" * 101)
    agent.step("an unknown session", 4, "A step.", sessionId="tl_000000000000")
    agent.call("recursive_thinking", "an unknown action", action="finish")
    agent.call("recursive_thinking", "no task", action="start")
    agent.call("recursive_thinking", "a depth out of range", action="start", task="A task.", config={"maxDepth": 11})
    agent.call("recursive_thinking", "no response", action="iterate")
    agent.call("branch-thinking", "neither thought nor command")
    agent.add("a confidence out of range", "A thought.", confidence=-2)
    agent.add("an incomplete cross-reference", "A thought.", crossRefs=[{"toBranch": "main", "type": "likes"}])
    agent.add("a good thought with a bad command", "A thought.", command={"type": "focus", "branchId": "nowhere"})
    agent.call("branch-thinking", "an unknown command", command={"type": "levitate"})
    agent.command("focus", "no branch")
    agent.command("setGoal", "no goal")
    agent.command("setState", "an unknown state", state="asleep")
    agent.command("merge", "into itself", branchId="json", into="json")
    agent.command("history", "a bad cursor", data={"cursor": "next"})
    agent.command("dismiss", "an unknown finding", id="0000000000")
    agent.command("findSimilar", "no query")
    agent.command("jumpToRelated", "an unknown thought", thoughtId="nothing")
    agent.command("synthesizeDialectical", "one branch twice", branch1Id="json", branch2Id="json")
    agent.command("configAutoEval", "an unknown setting", data={"colour": "red"})
    agent.command("import", "no export", data={"entities": 7})
    agent.recall("brief", "an unknown session", sessionId="nothing")
    agent.command("list", "nothing was stored")


SCRIPTS = [first_contact, debugging, design, transfer, rat, refinement, recollection, mistakes]
