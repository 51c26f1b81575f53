// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {Value} from "../ADRFTypes.sol";
import {IADRFVerifier} from "../interfaces/IADRFMethods.sol";
import {ISettlementLedger} from "../interfaces/IServiceLedgers.sol";

/// @notice Was a call charged an n-th time, when once was its due?
contract DuplicateSettlementVerifier is IADRFVerifier {
    bytes32 public constant STATEMENT = keccak256("adrf:prop/duplicate-settlement/v2");

    /// @param params The address of an `ISettlementLedger`.
    /// @param inputs `abi.encode(callId, ordinal)`, where charges count from 1.
    function verify(
        bytes32 proposition,
        bytes32 params,
        bytes calldata inputs
    ) external view returns (Value value, bytes32 resultHash) {
        if (inputs.length != 64) return (Value.UNDETERMINED, 0);
        address ledger = address(uint160(uint256(params)));
        (uint256 callId, uint32 ordinal) = abi.decode(inputs, (uint256, uint32));
        if (ordinal == 0 || proposition != propositionFor(ledger, callId, ordinal)) return (Value.UNDETERMINED, 0);

        uint32 count = ISettlementLedger(ledger).settlementCount(callId);
        value = ordinal > 1 && count >= ordinal ? Value.TRUE : Value.FALSE;
        resultHash = keccak256(abi.encode(ledger, callId, ordinal, count));
    }

    function propositionFor(address ledger, uint256 callId, uint32 ordinal) public pure returns (bytes32) {
        return keccak256(abi.encode(STATEMENT, ledger, callId, ordinal));
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(IADRFVerifier).interfaceId || interfaceId == type(IERC165).interfaceId;
    }
}
