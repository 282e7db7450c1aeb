"""Sort sections about films by what they are for, from three labelled examples of each kind.

Needs the [cluster] extra. The films are made up.
"""

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from crosshead.integrations.sklearn import SectionEmbedder

LABELLED = {
    "plot": [
        "A lighthouse keeper finds a boy on the rocks and hides him, until his father comes.",
        "When her ship is stranded near Mars, the pilot must choose which of her crew to wake.",
        "Two sisters inherit a bakery. They quarrel, lose it at cards, and plan to win it back.",
    ],
    "production": [
        "Filming began in March on the coast and lasted nine weeks, with a crew of forty.",
        "The studio bought the script in 2009, and the sets were built in a disused hangar.",
        "The director cast both leads after open auditions and shot the film in a real bakery.",
    ],
    "reception": [
        "Critics praised the photography but found the last act slow and sentimental.",
        "The film earned twice its budget and was nominated for two awards for its effects.",
        "Reviews were mixed, though audiences liked it and it ran for eleven weeks.",
    ],
}
UNLABELLED = [
    "A retired thief learns that his daughter is in debt, and agrees to rob one last train.",
    "Most reviewers called it the best western of the year, and it topped the box office.",
    "The train scenes were shot in Spain over two months, after the script was rewritten.",
]

if __name__ == "__main__":
    texts = [text for examples in LABELLED.values() for text in examples]
    labels = [label for label, examples in LABELLED.items() for _ in examples]
    classifier = make_pipeline(SectionEmbedder(), LogisticRegression(C=10)).fit(texts, labels)
    for label, text in zip(classifier.predict(UNLABELLED), UNLABELLED, strict=True):
        print(f"{label:<11} {text}")
