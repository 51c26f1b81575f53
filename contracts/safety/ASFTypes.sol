// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

// An intervener's rights over a binding. The adopter has all three.
uint8 constant SUSPEND = 1;
uint8 constant RESUME = 2;
uint8 constant TERMINATE = 4;
uint8 constant ALL_RIGHTS = 7;

// Restrictions. The registry only combines them; a consumer gives them their effect.
uint8 constant DERISK_ONLY = 8;
uint8 constant FULL_STOP = 16;
uint8 constant ALL_RESTRICTIONS = 31;

enum BindingState {
    None,
    Active,
    Suspended,
    Terminated
}

enum Verdict {
    Unknown,
    Satisfied,
    NotSatisfied
}

enum Reason {
    None,
    NoBinding,
    Terminated,
    Suspended,
    NotYetValid,
    Expired,
    SpecMismatch,
    VersionMismatch,
    AdopterMismatch,
    SubjectMismatch,
    ScopeMismatch,
    EnforcementMismatch,
    ParentNotSatisfied,
    SpecRegistryUnavailable,
    IntervenerMismatch,
    StoppedByIntervener
}

enum Combinator {
    All,
    Any,
    KOf
}

struct SpecificationVersion {
    bytes32 contentHash;
    string locator;
    uint64 publishedAt;
    bool deprecated;
    bytes32[] requiredProfiles;
}

struct Intervener {
    address account;
    uint8 rights;
}

struct BindingInput {
    bytes32 subjectKey;
    bytes32 scopeKey;
    address specRegistry;
    bytes32 specId;
    uint32 version;
    bytes32 contentHash;
    bytes32 paramsHash;
    string paramsLocator;
    bytes32 authorityRef;
    uint16 enforcement;
    uint64 validFrom;
    uint64 validUntil;
    bytes32 parentBindingId;
    bytes32 salt;
    Intervener[] interveners;
}

struct Binding {
    address adopter;
    bytes32 subjectKey;
    bytes32 scopeKey;
    address specRegistry;
    bytes32 specId;
    uint32 version;
    bytes32 contentHash;
    bytes32 paramsHash;
    string paramsLocator;
    bytes32 authorityRef;
    uint16 enforcement;
    uint64 validFrom;
    uint64 validUntil;
    bytes32 parentBindingId;
    uint8 depth;
    uint64 createdAt;
    uint64 stateChangedAt;
    BindingState state;
    uint8 restrictions;
    bytes32 responseRef;
    address suspendedBy;
}

/// @dev An intervener's suspension as it stands against an adopter, whichever binding that adopter presents.
struct Stop {
    bytes32 bindingId;
    uint8 restrictions;
    bytes32 responseRef;
    uint64 since;
}

/// @dev What one binding must be. A zero adopter, key or enforcement, or an empty list, matches anything.
struct Clause {
    address specRegistry;
    bytes32 specId;
    uint32[] versions;
    address adopter;
    bytes32 subjectKey;
    bytes32 scopeKey;
    uint16 enforcement;
    Intervener[] interveners;
}

/// @dev `k` is zero unless the combinator is `KOf`.
struct RequirementSet {
    Combinator combinator;
    uint16 k;
    Clause[] clauses;
}
