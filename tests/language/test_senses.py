import pytest


def names(read, text):
    return [intent.name for _, intent in read(text) if intent.strength >= 0.5]


@pytest.mark.parametrize(
    ("name", "literal", "figurative"),
    [
        ("stir", "Mix the flour.", "I mixed up the names."),
        ("stir", "Stir for two minutes.", "It stirred old feelings."),
        ("stir", "Stir the okra.", "Stir the imagination."),
        ("twist", "Twist the grommet clockwise.", "Twist the rules."),
        ("pull", "Pull the brass toggle.", "The train pulls in."),
        ("throw", "Throw me the towel.", "Throw me a party."),
        ("push", "Push hard.", "Push hard for a raise."),
        ("stir", "Mix the hot and cold water.", "Mix the old and new ideas."),
        ("thing", "A high wall between the houses.", "A high wall between fantasy and reason."),
        ("pour", "Pour some milk.", "Pour some money in."),
        ("press", "Tap the glass.", "Tap water is safe."),
        ("press", "Tap the washer.", "A leaky tap means a worn washer."),
        ("around", "Walk around the shop.", "Shop around first."),
        ("thing", "Pick up the hammer.", "A hammer is no use without a nail."),
        ("thing", "It is a small can of beans.", "A small change can be enough."),
        ("shake", "The jelly shakes.", "Milk shakes are sweet."),
        ("block", "A van blocks the road.", "It is one solid block of stone."),
        ("point", "Make your way up to the roof.", "She worked her way up."),
        ("hold", "Hold the jar.", "Hold the side button."),
        ("lift", "Lift the gizmo.", "Lift the embargo."),
        ("wrap", "Wrap the gizmo.", "In this code, wrap the gizmo."),
        ("past", "Go past the bandstand.", "Go past the deadline."),
        ("cut", "Cut off the crusts.", "Cut out the sugar."),
        ("under", "The cat is under the bed.", "It is for a baby under two."),
        ("flip", "Flip the gizmo.", "Flip the property."),
        ("hold", "Carry the tray.", "Carry the two."),
        ("hold", "Hold a cup of tea.", "Hold for ten seconds."),
        ("push", "The gate is stiff, so push it.", "The meeting clashes, so push it."),
        ("open", "Open the door.", "It opens the door to new ideas."),
        ("bounce", "The ball bounced.", "The email bounced."),
        ("through", "Go through the gate.", "The payment will go through."),
        ("lower", "Sales declined.", "The offer was declined."),
        ("stop", "Stop at the gate.", "Stop by tomorrow."),
        ("around", "The shop is around the corner.", "The launch is just around the corner."),
        ("wave", "Hello, is anyone in?", "Hello is an English word."),
        ("clap", "Congratulations, Sam!", "Congratulations would be early."),
        ("we", "It helps us.", "It is sold in the US."),
        ("me", "So do I.", "It is odd, i.e., rare."),
        ("point", "Go straight.", "Keep your arm straight."),
        ("thing", "He climbed the ladder.", "Life is a ladder."),
        ("thing", "There is a tablet.", "Take the tablets."),
        ("thing", "You will see a hotel.", "The hotel called an ambulance."),
        ("thing", "It has a big tower.", "It has a bigger tower."),
    ],
)
def test_only_the_literal_sense_is_shown(read, name, literal, figurative):
    assert name in names(read, literal)
    assert name not in names(read, figurative)


@pytest.mark.parametrize(("text", "name"), [("The rent went up.", "raise"), ("Please sit down.", "lower")])
def test_a_small_rise_or_fall_is_not_pointed_at(read, text, name):
    assert names(read, text) == [name]
