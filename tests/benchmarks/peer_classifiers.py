"""Run by the peers' Python: `peer_classifiers.py PEERS_FOLDER SET.npz FOLD_COLUMN [PEER...]`.

Prints, as JSON, each peer's held-out probabilities for the footprints in order of name, and its seconds.
"""

import json
import sys
import time

import numpy as np

if __name__ == "__main__":
    folder, path, column, *chosen = sys.argv[1:]
    sys.path.insert(0, folder)
    import classifiers

    data = dict(np.load(path))
    echoes, fold = classifiers.envelopes(data), data[column]
    terrains, terrain = np.unique(data["label"], return_inverse=True)
    footprint = np.unique(data["footprint"], return_inverse=True)[1]
    results = {}
    for peer in chosen or ("logistic", "forest", "lda", "minirocket"):
        classifiers.probabilities(peer, echoes[::10], terrain[::10], echoes[:2])  # compiling is not timed
        started = time.perf_counter()
        votes = np.zeros((footprint.max() + 1, len(terrains)))
        for held in (fold == one for one in np.unique(fold)):
            by_echo = np.zeros((held.sum(), len(terrains)))
            by_echo[:, np.unique(terrain[~held])] = classifiers.probabilities(
                peer, echoes[~held], terrain[~held], echoes[held]
            )
            np.add.at(votes, footprint[held], by_echo)
        probabilities = votes / votes.sum(axis=1, keepdims=True)
        results[peer] = {"probabilities": probabilities.tolist(), "seconds": time.perf_counter() - started}
    print(json.dumps(results))
