"""ELMo in PyTorch, in padded batches as AllenNLP ran it, and a model of random weights."""

import json

import numpy as np

FILTERS = [[1, 32], [2, 32], [3, 64], [4, 128], [5, 256], [6, 512], [7, 1024]]
_BATCH, _CHARACTERS, _CLIP = 64, 50, 3


def write_random_model(folder, embedding=16, filters=FILTERS, cells=4096, width=512, spread=1):
    """Write a model in the published format, by default of the original's size."""
    import h5py

    features = sum(count for _, count in filters)
    shapes = {"char_embed": (261, embedding)}
    shapes |= {"CNN_proj/W_proj": (features, width), "CNN_proj/b_proj": (width,)}
    for index, (size, count) in enumerate(filters):
        shapes[f"CNN/W_cnn_{index}"] = 1, size, embedding, count
        shapes[f"CNN/b_cnn_{index}"] = (count,)
    for layer in (0, 1):
        for name in ("carry", "transform"):
            shapes[f"CNN_high_{layer}/W_{name}"] = features, features
            shapes[f"CNN_high_{layer}/b_{name}"] = (features,)
        for cell in (_cell(0, layer), _cell(1, layer)):
            shapes[f"{cell}/W_0"], shapes[f"{cell}/B"] = (2 * width, 4 * cells), (4 * cells,)
            shapes[f"{cell}/W_P_0"] = cells, width
    rng = np.random.default_rng(0)
    weights = {
        name: rng.standard_normal(shape, np.float32) * (spread / max(shape[-2:][0], 9) ** 0.5)
        for name, shape in shapes.items()
    }
    cnn = {"filters": filters, "n_highway": 2, "activation": "relu"}
    cnn |= {"embedding": {"dim": embedding}, "max_characters_per_token": _CHARACTERS}
    lstm = {"dim": cells, "projection_dim": width, "n_layers": 2, "use_skip_connections": True}
    options = {"char_cnn": cnn, "lstm": lstm | {"cell_clip": _CLIP, "proj_clip": _CLIP}}
    folder.mkdir(exist_ok=True)
    (folder / "options.json").write_text(json.dumps(options))
    with h5py.File(folder / "weights.hdf5", "w") as file:
        file.update(weights)
    return weights


def top_layer(sample):
    """Each text is one sentence, of words with spaces between them."""
    import h5py
    import torch

    weights = {}

    def load(name, item):
        if isinstance(item, h5py.Dataset):
            weights[name] = torch.from_numpy(item[...])

    with h5py.File(sample.folder / "elmo" / "weights.hdf5") as file:
        file.visititems(load)

    def encode(sample):
        sentences = [text.split() for text in sample.texts]
        order, found = np.argsort([-len(words) for words in sentences]), {}
        for rows in np.split(order, range(_BATCH, len(order), _BATCH)):
            found |= zip(rows, _batch(weights, [sentences[row] for row in rows]), strict=True)
        return [found[row] for row in range(len(order))]

    return encode


def _cell(direction, layer):
    return f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"


def _batch(weights, sentences):
    import torch

    lengths = [len(words) + 2 for words in sentences]
    characters = np.full((len(sentences), lengths[0], _CHARACTERS), 260)
    for row, words in zip(characters, sentences, strict=True):
        spellings = [[256], *(word.encode()[: _CHARACTERS - 2] for word in words), [257]]
        for place, codes in enumerate(spellings):
            row[place, : len(codes) + 2] = [258, *codes, 259]
    words = _words(weights, torch.from_numpy(characters).flatten(0, 1))
    words, halves = words.unflatten(0, characters.shape[:2]), []
    for direction in (0, 1):
        first = _lstm(weights, direction, 0, words, lengths)
        halves.append(first + _lstm(weights, direction, 1, first, lengths))
    top = torch.cat(halves, 2).numpy()
    return [row[1 : length - 1] for row, length in zip(top, lengths, strict=True)]


def _words(weights, characters):
    import torch

    embedded, features = weights["char_embed"][characters].transpose(1, 2), []
    for index in range(len(FILTERS)):
        kernel, bias = weights[f"CNN/W_cnn_{index}"][0], weights[f"CNN/b_cnn_{index}"]
        features.append(torch.conv1d(embedded, kernel.permute(2, 1, 0), bias).amax(2).relu())
    x = torch.cat(features, 1)
    for name in ("CNN_high_0", "CNN_high_1"):
        gate = torch.addmm(weights[f"{name}/b_carry"], x, weights[f"{name}/W_carry"]).sigmoid()
        changed = torch.addmm(weights[f"{name}/b_transform"], x, weights[f"{name}/W_transform"])
        x = x.lerp(changed.relu(), gate)
    return torch.addmm(weights["CNN_proj/b_proj"], x, weights["CNN_proj/W_proj"])


def _lstm(weights, direction, layer, inputs, lengths):
    import torch

    weight, bias, projection = (
        weights[f"{_cell(direction, layer)}/{k}"] for k in ("W_0", "B", "W_P_0")
    )
    outputs, hidden = torch.zeros_like(inputs), torch.zeros_like(inputs[:, 0])
    cell = torch.zeros(len(inputs), len(projection))
    for time in range(lengths[0])[:: -1 if direction else 1]:
        n = sum(length > time for length in lengths)
        gates = torch.addmm(bias, torch.cat([inputs[:n, time], hidden[:n]], 1), weight)
        i, j, f, o = gates.chunk(4, 1)
        cell[:n] = ((f + 1).sigmoid() * cell[:n] + i.sigmoid() * j.tanh()).clamp(-_CLIP, _CLIP)
        hidden[:n] = ((o.sigmoid() * cell[:n].tanh()) @ projection).clamp(-_CLIP, _CLIP)
        outputs[:n, time] = hidden[:n]
    return outputs
