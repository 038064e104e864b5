"""Other implementations accept what we sign."""

import hashlib
import json
from base64 import b64decode

import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pymerkle import InmemoryTree, verify_inclusion
from standardwebhooks import Webhook, WebhookVerificationError

from rig import eventually, mock_server


def open_checkpoint(note, verifier_key):
    name, key_id, typed_key = verifier_key.split("+", 2)
    typed_key, (body, signature_line) = b64decode(typed_key), note.split("\n\n")
    dash, signer, signature = signature_line.split()
    signature = b64decode(signature)
    assert (dash, signer, typed_key[0]) == ("—", name, 1)
    assert signature[:4].hex() == key_id == hashlib.sha256(f"{name}\n".encode() + typed_key).hexdigest()[:8]
    Ed25519PublicKey.from_public_bytes(typed_key[1:]).verify(signature[4:], f"{body}\n".encode())
    origin, size, root = body.split("\n")
    assert origin == name
    return int(size), b64decode(root)


def roots_proved(hashes, old, new, tree):
    """pymerkle's consistency proofs have a form of their own, so this follows RFC 6962's recursion back up."""

    def subtree(old, new, is_leftmost):
        if old == new:
            return (tree.get_root(old) if is_leftmost else hashes.pop(),) * 2
        sibling, half = hashes.pop(), 1 << (new - 1).bit_length() - 1
        if old <= half:
            then, now = subtree(old, half, is_leftmost)
            return then, tree.hash_pair(now, sibling)
        then, now = subtree(old - half, new - half, False)
        return tree.hash_pair(sibling, then), tree.hash_pair(sibling, now)

    roots = subtree(old, new, True)
    assert not hashes
    return roots


def test_pymerkle_and_cryptography_accept_the_root_proofs_and_checkpoint(demo):
    key, tree = demo.admin.send("GET", "/ledger/key").text, InmemoryTree(algorithm="sha256")
    checks = demo.admin.get("/checks?limit=1000")["items"]
    proofs = [demo.admin.get(f"/checks/{check['check_id']}/proof") for check in checks[::9]]
    note = demo.admin.send("GET", "/ledger/checkpoint").text
    for line in map(json.loads, demo.admin.send("GET", "/ledger").text.splitlines()):
        assert tree.get_leaf(tree.append_entry(line["entry"].encode())).hex() == line["hash"]

    size, root = open_checkpoint(note, key)
    assert size > 256, "it must reach a stored node"
    assert root == tree.get_root(size)
    with pytest.raises(InvalidSignature):
        open_checkpoint(note.replace(f"\n{size}\n", f"\n{size - 1}\n"), key)

    for proof in proofs:
        size, root = open_checkpoint(proof["checkpoint"], key)
        theirs = tree.prove_inclusion(proof["seq"], size)
        leaf = tree.hash_buff(proof["entry"].encode())
        theirs.path = [leaf, *map(b64decode, proof["hashes"])]
        verify_inclusion(leaf, root, theirs, proof["seq"], size)

    for old in (1, 3, 100, 255, 256, 257, size - 1):
        hashes = list(map(b64decode, demo.admin.get(f"/ledger/consistency?old={old}&new={size}")["hashes"]))
        assert roots_proved(hashes, old, size, tree) == (tree.get_root(old), root)


def test_standardwebhooks_verifies_a_delivery(demo):
    received = []
    with mock_server(lambda _, headers, body: received.append((body, dict(headers))) or (200, "{}")) as url:
        secret = demo.admin.post("/webhooks", {"url": url, "types": ["claim.changed"]})["secret"]
        demo.set_price("pro.price", "31")
        body, headers = eventually(lambda: received)[0]
    assert Webhook(secret).verify(body, headers)["data"]["key"] == "pro.price"
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(body.replace(b"pro", b"con"), headers)
