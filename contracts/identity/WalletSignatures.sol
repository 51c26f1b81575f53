// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {SignatureChecker} from "@openzeppelin/contracts/utils/cryptography/SignatureChecker.sol";

library WalletSignatures {
    /// @dev The key is tried before ERC-1271, because an EIP-7702 account has code and still signs with its key.
    function hasSigned(address wallet, bytes32 digest, bytes calldata signature) internal view returns (bool) {
        (address signer, ECDSA.RecoverError failure, ) = ECDSA.tryRecoverCalldata(digest, signature);
        if (failure == ECDSA.RecoverError.NoError && signer == wallet) return true;

        return SignatureChecker.isValidERC1271SignatureNowCalldata(wallet, digest, signature);
    }
}
