"""WavLM, SQUIM and UTMOS with random weights, against their libraries' own ways to call them."""

from itertools import combinations

import numpy as np
import pytest
import torch
import torchaudio
import transformers
from torch.nn import functional

from autoscore import Options, Scorer
from tests.material import RATE_HZ

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]
TOLERANCE = {"cpu": 1e-4, "cuda": 0.01}


@pytest.fixture(autouse=True)
def _seeded_and_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def result_of(metric, role, folder, clip, device="cpu"):
    scorer = Scorer([metric], Options("paper", {role: str(folder)}), device=device)
    return scorer.score([clip])[0][metric]


def small_wavlm(kind, folder, do_normalize=False):
    config = transformers.WavLMConfig(
        hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=32,
        conv_dim=[16] * 7, tdnn_dim=[16] * 5, xvector_output_dim=16, use_weighted_layer_sum=True,
        feat_extract_norm="layer", conv_bias=True, initializer_range=0.3,
    )  # fmt: skip
    network = kind(config).eval()
    extractor = transformers.Wav2Vec2FeatureExtractor(do_normalize=do_normalize)
    network.save_pretrained(folder)
    extractor.save_pretrained(folder)
    return network, extractor


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("do_normalize", [False, True])
def test_wavlm_gives_the_mean_cosine_of_its_x_vectors(speech, tmp_path, do_normalize, device):
    network, extractor = small_wavlm(transformers.WavLMForXVector, tmp_path, do_normalize)
    samples, _ = speech.reader(3)
    windows = [samples[start * RATE_HZ :][: 3 * RATE_HZ] for start in (0, 2, 4, 6)]
    rows = network(**extractor(windows, sampling_rate=RATE_HZ, return_tensors="pt")).embeddings
    expected = np.mean([torch.cosine_similarity(a, b, 0) for a, b in combinations(rows, 2)])
    result = result_of("timbre", "speaker", tmp_path, speech.clip(samples), device)
    assert expected < 0.999
    assert result.value == pytest.approx(expected, abs=TOLERANCE[device])


def test_a_wavlm_without_its_speaker_head_is_refused(speech, tmp_path):
    small_wavlm(transformers.WavLMModel, tmp_path)
    result = result_of("timbre", "speaker", tmp_path, speech.clip(speech.reader(3)[0]))
    assert result.failed
    assert "of its weights" in result.reason


@pytest.mark.parametrize("device", DEVICES)
def test_squim_gives_its_pesq(speech, tmp_path, device):
    network = torchaudio.models.squim_objective_base().eval()
    torch.save(network.state_dict(), tmp_path / "squim.pth")
    samples, _ = speech.reader(8)
    _, pesq, _ = network(torch.tensor(samples)[None])
    result = result_of("fidelity", "fidelity", tmp_path, speech.clip(samples), device)
    assert result.value == pytest.approx(pesq.item(), abs=TOLERANCE[device])


def utmos_weights():
    """Under the released file's names. All twelve layers share their weights, to keep it small."""

    def layer(name, *shape):
        spread = np.prod(shape[1:]) ** -0.5
        return {
            f"{name}.weight": torch.randn(shape) * spread,
            f"{name}.bias": torch.randn(shape[0]) / 9,
        }

    block = layer("fc1", 3072, 768) | layer("fc2", 768, 3072)
    block |= layer("self_attn_layer_norm", 768) | layer("final_layer_norm", 768)
    for name in "q", "k", "v", "out":
        block |= layer(f"self_attn.{name}_proj", 768, 768)
    encoder = {f"encoder.layers.{n}.{key}": each for n in range(12) for key, each in block.items()}
    for n, width in enumerate([10, 3, 3, 3, 3, 2, 2]):
        weight = torch.randn(512, 512 if n else 1, width) / 20
        encoder[f"feature_extractor.conv_layers.{n}.0.weight"] = weight
    encoder |= layer("feature_extractor.conv_layers.0.2", 512) | layer("layer_norm", 512)
    encoder |= layer("post_extract_proj", 768, 512) | layer("encoder.layer_norm", 768)
    for name, shape in {"bias": 768, "weight_g": (1, 1, 128), "weight_v": (768, 48, 128)}.items():
        encoder[f"encoder.pos_conv.0.{name}"] = torch.randn(shape)
    encoder["mask_emb"] = torch.zeros(768)
    blstm = torch.nn.LSTM(1024, 512, bidirectional=True)
    weights = {f"wav2vec2.{key}": each for key, each in encoder.items()}
    weights |= blstm.state_dict(prefix="blstm.")
    weights |= layer("projection.0", 2048, 1024) | layer("projection.2", 1, 2048)
    return weights | {"domain_emb": torch.randn(1, 128), "judge_emb": torch.randn(1, 128)}, blstm


def utmos_by_hand(weights, blstm, samples):
    """The published network, written out, as a check on torchaudio's renaming of the weights."""
    w = {key.removeprefix("wav2vec2."): each for key, each in weights.items()}

    def linear(name, x):
        return functional.linear(x, w[f"{name}.weight"], w[f"{name}.bias"])

    def norm(name, x):
        return functional.layer_norm(x, x.shape[-1:], w[f"{name}.weight"], w[f"{name}.bias"])

    x, name = torch.tensor(samples)[None, None], "feature_extractor.conv_layers"
    for n in range(7):
        x = functional.conv1d(x, w[f"{name}.{n}.0.weight"], stride=2 if n else 5)
        if n == 0:
            x = functional.group_norm(x, 512, w[f"{name}.0.2.weight"], w[f"{name}.0.2.bias"])
        x = functional.gelu(x)
    x = linear("post_extract_proj", norm("layer_norm", x[0].T))
    length, direction, bias = (
        w[f"encoder.pos_conv.0.{k}"] for k in ("weight_g", "weight_v", "bias")
    )
    kernel = length * direction / direction.norm(dim=(0, 1))
    places = functional.conv1d(x.T, kernel, bias, padding=64, groups=16)[:, :-1]
    x = norm("encoder.layer_norm", x + functional.gelu(places).T)
    for name in (f"encoder.layers.{n}" for n in range(12)):
        heads = [linear(f"{name}.self_attn.{k}_proj", x).view(-1, 12, 64) for k in "qkv"]
        mixed = functional.scaled_dot_product_attention(*(each.transpose(0, 1) for each in heads))
        mixed = linear(f"{name}.self_attn.out_proj", mixed.transpose(0, 1).flatten(1))
        x = norm(f"{name}.self_attn_layer_norm", x + mixed)
        x = x + linear(f"{name}.fc2", functional.gelu(linear(f"{name}.fc1", x)))
        x = norm(f"{name}.final_layer_norm", x)
    x = torch.cat([x, w["domain_emb"].expand(len(x), -1), w["judge_emb"].expand(len(x), -1)], 1)
    return 2 * linear("projection.2", linear("projection.0", blstm(x)[0]).relu()).mean().item() + 3


@pytest.mark.parametrize("device", DEVICES)
def test_utmos_is_the_published_network_on_the_whole_clip(speech, tmp_path, device):
    weights, blstm = utmos_weights()
    torch.save(weights, tmp_path / "utmos.pt")
    samples, _ = speech.reader(4)
    result = result_of("utmos", "utmos", tmp_path, speech.clip(samples), device)
    expected = utmos_by_hand(weights, blstm, samples)
    assert result.value == pytest.approx(expected, abs=TOLERANCE[device])
    assert [window.end_s for window in result.windows] == pytest.approx([2.72, 5.44], abs=0.02)
