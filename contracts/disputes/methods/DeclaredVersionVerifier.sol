// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {Value} from "../ADRFTypes.sol";
import {IADRFVerifier} from "../interfaces/IADRFMethods.sol";
import {DECLARED_VERSION_DIFFERS, IVersionedService, declaredVersionDiffers} from "../interfaces/IServiceLedgers.sol";

/// @notice Did a delivery declare another version than its call committed to?
/// It compares two declarations, and cannot know which version really ran.
contract DeclaredVersionVerifier is IADRFVerifier {
    bytes32 public constant STATEMENT = DECLARED_VERSION_DIFFERS;

    /// @param params The address of an `IVersionedService`.
    /// @param inputs `abi.encode(callId)`.
    function verify(
        bytes32 proposition,
        bytes32 params,
        bytes calldata inputs
    ) external view returns (Value value, bytes32 resultHash) {
        if (inputs.length != 32) return (Value.UNDETERMINED, 0);
        address service = address(uint160(uint256(params)));
        uint256 callId = abi.decode(inputs, (uint256));
        if (proposition != propositionFor(service, callId)) return (Value.UNDETERMINED, 0);

        (bytes32 committed, bytes32 declared) = IVersionedService(service).versionsOf(callId);
        if (declared != 0) value = declared == committed ? Value.FALSE : Value.TRUE;
        resultHash = keccak256(abi.encode(service, callId, committed, declared));
    }

    function propositionFor(address service, uint256 callId) public pure returns (bytes32) {
        return declaredVersionDiffers(service, callId);
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(IADRFVerifier).interfaceId || interfaceId == type(IERC165).interfaceId;
    }
}
