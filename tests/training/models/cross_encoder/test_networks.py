import torch

from tcid_training.models.cross_encoder import checkpoints
from tcid_training.models.cross_encoder.architectures import create_narrow_student, prune_layers
from tcid_training.models.cross_encoder.batches import BatchLoader
from tcid_training.models.cross_encoder.checkpoints import Checkpoint
from tcid_training.models.cross_encoder.dataset import read_dataset
from tcid_training.models.cross_encoder.inference import score_units
from tcid_training.models.cross_encoder.network import Network, NetworkConfig

CPU = torch.device("cpu")


def create_network(stems, width=64):
    torch.manual_seed(0)
    return Network(NetworkConfig(width, 2, width, "GLG"), torch.tensor(stems))


def test_a_checkpoint_in_several_parts_restores_the_network(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "PART_BYTES", 100_000)
    checkpoint, network = Checkpoint(tmp_path / "large"), create_network(range(1000))
    checkpoint.write_network(create_network(range(1000), width=128))
    checkpoint.write_network(network)
    restored = checkpoint.read_network()
    assert len(list(tmp_path.glob("large.0?"))) > 1
    assert restored.config == network.config
    torch.testing.assert_close(restored.state_dict(), network.state_dict(), atol=0.02, rtol=0)


def test_a_score_does_not_depend_on_the_packing(corpus_directory):
    dataset = read_dataset(corpus_directory / "work/dataset")
    networks, loader = [create_network(dataset.tables.stems)], BatchLoader(CPU, 2)
    packed, alone = (score_units(networks, dataset, ids, loader)[0] for ids in (range(30), [7]))
    assert torch.tensor(alone).isfinite().nonzero().tolist() == [[7]]
    assert abs(packed[7] - alone[7]) < 1e-3


def test_students_start_from_the_teachers_layers_and_embeddings():
    teacher = create_network(range(100))
    pruned, narrow = prune_layers(teacher, (0, 2)), create_narrow_student(teacher, NetworkConfig(64, 1, 8, "G"))
    assert pruned.config.layer_types == "GG"
    assert torch.equal(pruned.blocks[1].qkv.weight, teacher.blocks[2].qkv.weight)
    embeddings = teacher.token_embedding.weight - teacher.token_embedding.weight.mean(0)
    distances = [torch.pdist(weights.detach()) for weights in (embeddings, narrow.token_embedding.weight)]
    torch.testing.assert_close(*(values / values.mean() for values in distances))
