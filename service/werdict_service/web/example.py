"""An invented support call, as two imagined recognizers might write it."""

EXAMPLE = {
    "name": "Example: a support call",
    "language": "en",
    "domain": "call-center",
    "keywords": "Harlow Street\nrouter\nThursday",
    "reference": (
        "Good morning, thanks for calling. I ordered a new router on the fourth of March and it still hasn't "
        "arrived. The tracking page says it was left at fifteen Harlow Street, but I live at number fifty. "
        "I'm sorry to hear that. Let me check the address on your account. Yes, I can see the mistake, and "
        "you will not be charged for the first parcel. I can send a replacement today, and it should reach "
        "you by Thursday. Would you like a text message when it leaves the warehouse? Yes please, and could "
        "you also move the engineer's visit to Friday afternoon? Of course. That is booked for you now."
    ),
    "system": "model-a",
    "hypothesis": (
        "good morning thanks for calling I ordered a new rooter on the fourth of March and it still has "
        "arrived the tracking page says it was left at fifty Harlow Street but I live at number fifty "
        "I'm sorry to hear that let me check the address on your account yes I can see the mistake and "
        "you will be charged for the first parcel I can send a a replacement today and it should reach "
        "you by Thursday would you like a text message when it leaves the where house yes please and could "
        "you also move the engineers visit to Friday afternoon of course that is booked for you"
    ),
    "system_2": "model-b",
    "hypothesis_2": (
        "Good morning, thanks for calling. I ordered a new router on the fourth of March and it still hasn't "
        "arrived. The tracking page says it was left at fifteen Harlow Street, but I live at number fifty. "
        "I'm sorry to hear that. Let me check the address on your account. Yes, I can see the mistake, and "
        "you will not be charged for the first partial. I can send a replacement today, and it should reach "
        "you by Thursday. Would you like a text message when it leaves the warehouse? Yes please, and could "
        "you also move the engineers visit to Friday afternoon? Of course. That is booked for you now."
    ),
}
