// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @dev The type of a subject whose data is `abi.encode(chainId, identityRegistry, agentId)`.
bytes32 constant ERC8004_SUBJECT = keccak256("erc8004");

enum SchemeMode {
    Attested,
    Proved
}

/// @dev What an assertion is tied to: the subject alone, its present owner too, or one running instance of it.
enum BindingKind {
    Identity,
    Controller,
    Instance
}

enum ResultKind {
    OrderedLevel,
    Categorical,
    Opaque
}

enum AssertionStatus {
    Active,
    Revoked,
    Superseded
}

enum BindingStatus {
    NotApplicable,
    Satisfied,
    Violated,
    Unevaluable
}

struct Subject {
    bytes32 subjectType;
    bytes subjectData;
}

/// @dev The three kinds are plain numbers here, so that a wrong one is refused by name. Bit n of `levelMask` is set
/// when n is a result that the scheme may give.
struct SchemeInput {
    string schemeURI;
    bytes32 schemeHash;
    uint8 mode;
    uint8 binding;
    uint8 resultKind;
    uint256 levelMask;
    address verifier;
    bytes32 predecessor;
}

struct Scheme {
    address controller;
    string schemeURI;
    bytes32 schemeHash;
    SchemeMode mode;
    BindingKind binding;
    ResultKind resultKind;
    uint256 levelMask;
    address verifier;
    bytes32 verifierCodehash;
    bytes32 predecessor;
    bool frozen;
}

/// @dev An `expiresAt` of zero means never. Expiry and binding are judged when read, and leave `status` alone.
struct Assertion {
    bytes32 subjectKey;
    bytes32 schemeId;
    address issuer;
    uint8 level;
    bytes32 claimDigest;
    uint64 issuedAt;
    uint64 expiresAt;
    bytes32 evidenceHash;
    bytes32 anchor;
    bytes32 bindingWitness;
    AssertionStatus status;
}

struct Rule {
    bytes32 schemeId;
    uint8 minLevel;
    address[] issuers;
}
