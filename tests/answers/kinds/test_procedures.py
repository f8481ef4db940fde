STEPS = [f"{n}. Turn valve {n} slowly to the left and wait until the water runs clear." for n in range(1, 26)]
BEFORE, AFTER = "Warning: unplug the boiler first.", "Caution: the casing stays hot."
MANUAL = "\n\n".join(
    [
        "# Replacing the fuse",
        "1. Open the box.\n2. Swap the fuse.",
        "Warning: use a dry cloth.",
        "# Descaling the boiler",
        "The boiler needs descaling twice a year.",
        BEFORE,
        "\n".join(STEPS),
        AFTER,
        "# Storage",
        "Never store the boiler outdoors.",
    ]
)


def test_a_procedure_comes_with_all_its_steps_in_order_and_its_own_warnings(add, ask):
    add("boiler.md", MANUAL)
    answer = ask("How do I descale the boiler?")
    assert [claim["text"] for claim in answer["claims"]] == [BEFORE, *STEPS, AFTER]
    assert len({citation["chunk_id"] for citation in answer["citations"]}) > 1
    assert answer["notices"] == []
    assert ask("How often does the boiler need descaling?")["kind"] == "fact"
    assert ask("How do I store the boiler?")["kind"] == "fact"


def test_steps_may_be_headings_and_warnings_may_have_their_own(add, ask):
    steps = "## Step 1\n\nLift the lid.\n\n## Step 2\n\nRinse the filter."
    add(
        "filter.md",
        f"# How to clean the filter\n\n## Safety\n\nWear gloves.\n\n{steps}\n\n# Other\n\nKeep it dry.",
    )
    texts = [claim["text"] for claim in ask("What are the steps to clean the filter?")["claims"]]
    assert texts == ["Wear gloves.", "Step 1", "Lift the lid.", "Step 2", "Rinse the filter."]


def test_a_procedure_with_a_gap_says_that_it_may_have_more_steps(add, ask):
    add("lamp.txt", "To reset the lamp:\n\n1. Unplug the lamp.\n2. Hold the reset button.\n4. Plug it in.")
    assert "may have more steps" in ask("How do I reset the lamp?")["notices"][0]
