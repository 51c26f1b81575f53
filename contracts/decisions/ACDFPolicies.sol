// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {ACDFPacking} from "./ACDFPacking.sol";
import {BodySpec, Node, PolicySpec, Timing} from "./ACDFTypes.sol";

/// @dev A stored policy in memory. Its parts are decoded only when asked for.
struct Policy {
    bytes records;
    uint256 bodyCount;
    uint256 nodeCount;
}

struct PolicyHeader {
    bytes32 family;
    uint32 version;
    bytes32 previous;
    address updateAuthority;
    bytes32 descriptorHash;
}

using ACDFPolicies for Policy global;

/// @notice Keeps a policy as code: packed records of its header, timing, bodies and nodes, then the two counts.
library ACDFPolicies {
    using ACDFPacking for bytes;

    uint256 private constant HEADER = 0;
    uint256 private constant TIMING = 1;
    uint256 private constant FIRST_BODY = 2;

    error ACDFUnknownBody(uint256 body, uint256 bodyCount);
    error ACDFUnknownNode(uint256 node, uint256 nodeCount);

    /// @dev `spec` has been validated, so each count fits a byte.
    function store(PolicySpec memory spec, uint64 roundDuration) internal returns (CodePointer) {
        bytes memory records = abi
            .encode(PolicyHeader(spec.family, spec.version, spec.previous, spec.updateAuthority, spec.descriptorHash))
            .pack();
        records = _append(
            records,
            abi.encode(
                Timing(
                    spec.maxAppeals,
                    spec.appealWindow,
                    spec.appealable,
                    spec.appealStanding,
                    spec.appealMode,
                    spec.maxTotalDuration,
                    spec.ackWindow,
                    spec.allowAdvisory,
                    roundDuration
                )
            )
        );
        for (uint256 i = 0; i < spec.bodies.length; ++i) records = _append(records, abi.encode(spec.bodies[i]));
        for (uint256 i = 0; i < spec.nodes.length; ++i) records = _append(records, abi.encode(spec.nodes[i]));

        return CodeStore.write(abi.encodePacked(records, uint8(spec.bodies.length), uint8(spec.nodes.length)));
    }

    /// @dev The empty pointer gives a policy without bodies or nodes.
    function load(CodePointer code) internal view returns (Policy memory policy) {
        if (code.isEmpty()) return policy;

        bytes memory records = code.read();
        policy.records = records;
        policy.bodyCount = uint8(records[records.length - 2]);
        policy.nodeCount = uint8(records[records.length - 1]);
    }

    function header(Policy memory policy) internal pure returns (PolicyHeader memory) {
        return abi.decode(policy.records.unpack(HEADER), (PolicyHeader));
    }

    function timing(Policy memory policy) internal pure returns (Timing memory) {
        return abi.decode(policy.records.unpack(TIMING), (Timing));
    }

    function body(Policy memory policy, uint256 index) internal pure returns (BodySpec memory) {
        require(index < policy.bodyCount, ACDFUnknownBody(index, policy.bodyCount));
        return abi.decode(policy.records.unpack(FIRST_BODY + index), (BodySpec));
    }

    function node(Policy memory policy, uint256 index) internal pure returns (Node memory) {
        require(index < policy.nodeCount, ACDFUnknownNode(index, policy.nodeCount));
        return abi.decode(policy.records.unpack(FIRST_BODY + policy.bodyCount + index), (Node));
    }

    function _append(bytes memory records, bytes memory encoded) private pure returns (bytes memory) {
        return bytes.concat(records, encoded.pack());
    }
}
