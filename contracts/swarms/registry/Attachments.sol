// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Bytes} from "@openzeppelin/contracts/utils/Bytes.sol";
import {CodePointer, CodeStore} from "../../lib/CodeStore.sol";
import {Cursor} from "../../lib/Cursor.sol";
import {Resource, ResourceInput} from "../interfaces/SwarmTypes.sol";

/// @notice Keeps a resource as code: its fixed fields packed, then its URI.
library Attachments {
    function idOf(bytes32 swarmId, uint256 index) internal pure returns (bytes32) {
        return keccak256(abi.encode(swarmId, index));
    }

    /// @notice Records the resource as attached now, by the caller.
    function write(ResourceInput memory input) internal returns (CodePointer) {
        bytes memory head = abi.encodePacked(
            input.kind,
            input.chainId,
            input.target,
            input.id,
            input.digest,
            input.digestKind
        );
        return
            CodeStore.write(
                abi.encodePacked(head, input.roleId, input.provider, msg.sender, uint40(block.timestamp), input.uri)
            );
    }

    function read(CodePointer record) internal view returns (Resource memory resource) {
        Cursor memory cursor = Cursor(record, 0);
        resource.kind = cursor.takeWord();
        resource.chainId = cursor.take(32);
        resource.target = cursor.takeAddress();
        resource.id = cursor.take(32);
        resource.digest = cursor.takeWord();
        resource.digestKind = cursor.takeWord();
        resource.roleId = cursor.takeWord();
        resource.provider = cursor.takeAddress();
        resource.attachedBy = cursor.takeAddress();
        resource.attachedAt = uint64(cursor.take(5));
        resource.uri = string(Bytes.splice(record.read(), cursor.offset));
    }
}
