"""Why a reading is not sure. A notice's `doubts` holds the keys, the weightiest first."""

DOUBTS = {
    "kind": "It may be no call for entries.",
    "no_deadline": "No deadline was found.",
    "second_reader": "The deadline was chosen by the second reader, a language model.",
    "weak_deadline": "The words around the date do not clearly make it the deadline.",
    "rival_deadline": "Another date may be the deadline.",
    "year": "The deadline's year is a guess.",
    "picture": "The deadline was read from a picture.",
    "unread": "A part of the notice could not be read.",
}
