"""The facts and questions of the recall benchmark. All are synthetic and model-written."""

import itertools
import random

COLOURS = """Amber Azure Bronze Cedar Cobalt Copper Coral Crimson Dusk Ebony Ember Flint Frost Garnet Golden Granite
    Hazel Indigo Iron Ivory Jade Juniper Lilac Lunar Maple Marble Misty Northern Oak Olive Onyx Opal Pearl Pine Polar
    Quartz Rowan Ruby Rustic Saffron Sage Scarlet Silver Slate Solar Spruce Summit Teal Velvet Willow"""
ANIMALS = """Badger Beaver Bison Condor Cougar Coyote Crane Dolphin Eagle Elk Falcon Ferret Finch Fox Gazelle Gecko
    Hawk Heron Ibis Jackal Jaguar Kestrel Koala Lark Lemur Leopard Llama Lynx Magpie Marten Moose Narwhal Orca Osprey
    Otter Owl Panda Panther Pelican Puffin Raven Robin Salmon Sparrow Stag Swan Tiger Walrus Wolf Wren"""
CITIES = ["Lisbon", "Oslo", "Nairobi", "Lima", "Osaka", "Perth", "Quebec", "Turin", "Accra", "Denver"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]

# A fact about a company, and a question that shares no word with it but the company's name.
ABOUT_EACH = [
    ("{} is headquartered in {city}", "Where is the main office of {}?"),
    ("{} employs {n} people", "How big is the workforce at {}?"),
    ("{} pays by bank transfer", "How does {} settle its bills?"),
    ("{} was founded in 19{n}", "How old is {}?"),
    ("{} wants deliveries on {day}", "Which weekday should goods arrive at {}?"),
    ("{} has a {n} percent discount", "What price reduction does {} get?"),
    ("{} complained about late parcels", "Was {} unhappy with slow shipping?"),
    ("{} writes to us in Spanish", "Which language does {} use?"),
    ("{} renews its contract in March", "When does the agreement with {} expire?"),
    ("{} owes {n} dollars", "What is the outstanding debt of {}?"),
    ("{} is exempt from VAT", "Do we charge {} sales tax?"),
    ("{} runs its servers on Linux", "Which operating system does {} have?"),
    ("{} dislikes phone calls", "Should I ring {}?"),
    ("{} sells bread and cakes", "Is {} a bakery?"),
    ("{} threatened to cancel", "Might we lose {} as a customer?"),
    ("{} owns {n} trucks", "How large is the vehicle fleet of {}?"),
    ("{} was hacked last spring", "Has {} had a security breach?"),
    ("{} closes at six in the evening", "What are the opening hours of {}?"),
    ("{} requires recyclable boxes", "Does {} need green packaging?"),
    ("{} was bought by a rival", "Who acquired {}?"),
    ("{} is suing a supplier", "Is {} in a legal dispute?"),
    ("{} stores stock in {city}", "Where is the warehouse of {}?"),
    ("{} gave us five stars", "How did {} rate the service?"),
    ("{} asked for a staff workshop", "Does {} want training?"),
    ("{} is covered against fire and flood", "What insurance does {} hold?"),
    ("{} exports to Japan", "Does {} trade abroad?"),
    ("{} returned a cracked monitor", "Did {} send back a damaged screen?"),
    ("{} found us through a podcast", "How did {} first hear about the product?"),
    ("{} is on the premium tier", "Which subscription plan does {} have?"),
    ("{} keeps its books in euros", "What currency does {} use?"),
    ("{} has no lift, only stairs", "Is the building of {} wheelchair accessible?"),
    ("{} donates to a children's hospital", "Which charity does {} support?"),
    ("{} is hiring engineers", "Does {} have job openings?"),
    ("{} lost money last year", "Is {} profitable?"),
    ("{} lets everyone work from home", "What is the remote policy at {}?"),
    ("{} put solar panels on its roof", "Does {} use renewable energy?"),
    ("{} unsubscribed from the newsletter", "May we send {} marketing email?"),
    ("{} was locked out after wrong passwords", "Did {} have login trouble?"),
    ("{} shuts down for all of August", "When is the summer holiday at {}?"),
    ("{} won a design prize", "Has {} received an award?"),
]

# Facts that occur once, and questions that share no word with them at all.
NEEDLES = [
    ("I am allergic to peanuts", "Which foods must be avoided?"),
    ("My daughter starts university in the autumn", "Is any child going to college?"),
    ("I never eat meat or fish", "Is the user vegetarian?"),
    ("Our dog barks at couriers", "Any pets on the property?"),
    ("I always choose the aisle on flights", "Preferred airplane seat?"),
    ("My wife and I married in June", "When is the wedding anniversary?"),
    ("I cannot tell red from green", "Is the user colour-blind?"),
    ("I drive a Toyota hybrid", "What car does the user have?"),
    ("I work nights as a nurse", "What is the user's profession?"),
    ("I play the cello on weekends", "Which musical instrument?"),
    ("I am training for a marathon", "Does the user go running?"),
    ("My wallet was stolen on the train", "Has there been a theft?"),
    ("I take insulin every morning", "Does the user have diabetes?"),
    ("I gave up cigarettes two years ago", "Is the user a smoker?"),
    ("We are expecting a baby in May", "Is anyone pregnant?"),
    ("I am terrified of spiders", "Any phobias?"),
    ("I drink only decaf espresso", "How does the user like coffee?"),
    ("I retired from the navy", "Is the user a military veteran?"),
    ("Leave packages with the neighbour", "Where should the parcel go if nobody answers?"),
    ("I wear a size 44 boot", "Which shoes will fit?"),
    ("My hearing is poor, so please write", "Is the user deaf?"),
    ("I grow tomatoes and roses", "Does the user enjoy gardening?"),
    ("I support Arsenal", "Favourite football team?"),
    ("We rent a flat on the ninth floor", "Does the user live in an apartment?"),
    ("I was born on 3 February", "When is the birthday?"),
    ("I fast during Ramadan", "What religion does the user follow?"),
    ("I lie awake most nights", "Any trouble sleeping?"),
    ("I broke my ankle skiing", "Has the user been injured?"),
    ("I am saving for a trip to Iceland", "Any vacation plans?"),
    ("I read a detective novel every week", "What books does the user like?"),
    ("My father died last month", "Is the user grieving?"),
    ("I cycle to the office", "How does the user commute?"),
    ("I use an iPhone 13", "Which mobile device?"),
    ("I have a doctorate in chemistry", "What is the user's education?"),
    ("My passport runs out in October", "Are the travel documents still valid?"),
    ("I don't touch wine or beer", "Does the user drink alcohol?"),
    ("The boiler leaks and the radiators stay cold", "Is there a heating problem?"),
    ("I was laid off in January", "Is the user unemployed?"),
    ("I get seasick on ferries", "Would a cruise be a good idea?"),
    ("I put my savings in index funds", "How does the user invest?"),
]


def corpus(size, questions=200):
    """`size` distinct facts, and two sets of questions, each with the position of the one fact that answers it."""
    draw = random.Random(4)
    names = [" ".join(pair) for pair in itertools.product(COLOURS.split(), ANIMALS.split())]
    draw.shuffle(names)
    pairs = list(NEEDLES)
    for name, (fact, question) in itertools.product(names, ABOUT_EACH):
        details = {"city": draw.choice(CITIES), "day": draw.choice(DAYS), "n": draw.randrange(10, 100)}
        pairs.append((fact.format(name, **details), question.format(name)))
    pairs = pairs[:size]
    named = random.Random(5).sample(range(len(NEEDLES), len(pairs)), questions)
    asked = {"named": named, "needles": range(len(NEEDLES))}
    return [fact for fact, _ in pairs], {kind: [(pairs[i][1], i) for i in chosen] for kind, chosen in asked.items()}
