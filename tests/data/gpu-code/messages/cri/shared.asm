//.kernel shared
//.platform XE3P_CRI
//.thread_config numGRF=64, numAcc=4, numSWSB=32
//.options_string "-emitCrossThreadOffR0Reloc -hashmovs 2160674646 516941841 -hashmovs1 0 3 "
//.full_options "-emitLocation -autoGRFSelection -wideMulMadOpsEn -enableCoalesceScalarMoves -supportLSCImmScale 0 -samplerHeaderWA -enablePreemption -hasRNEandDenorm -noStitchExternFunc -useInlineData -emitCrossThreadOffR0Reloc -abortonspill -maxGRFNum 256 -abortOnSpill 4 -enableBCR -forceBCR -bumpGRFForForceBCR -enableBundleCR 3 -freqBasedSpillCost 8 -freqBasedSpillCostFunc 1 -boundsChecking -presched-ctrl 6 -presched-rp 90 -nodpsendreorder -SBIDDepLoc -PVCSendWARWA -output -binary -dumpcommonisa -dumpcombinedcisa -dumpvisa -printHexFloatInAsm -noverifyCISA -enableHalfLSC -partialInt64 -activeThreadsOnlyBarrier -hashmovs 2160674646 516941841 -hashmovs1 0 3 -enableEfficient64b -GRFBumpUpNumber 2 "
//.instCount 30
//.RA type	LOCAL_ROUND_ROBIN_BC_RA
//.git-hash 


// .inputs
// +----------+----------+--------+----------+------------------+
// | id       | type     |  bytes | at       | from             |
// +----------+----------+--------+----------+------------------+
// | V0039    | :w x 32  |   0x40 | r1       | pti[tid]+0x0     |
// | V0042    | :uq      |    0x8 | r2       | inline+0x0       |
// | V0043    | :uq      |    0x8 | r2+0x8   | inline+0x8       |
// | V0037    | :d x 3   |    0xC | r2+0x10  | inline+0x10      |
// | V0038    | :d x 3   |    0xC | r2+0x1C  | inline+0x1C      |
// | V0034    | :uq      |    0x8 | r2+0x28  | inline+0x28      |
// +----------+----------+--------+----------+------------------+


// B000: Preds:{},  Succs:{B001}
per_thread_prolog:
(W)     and (1|M0)               acc0.0<1>:ud  r0.4<0;1,0>:uw    0xFF:uw                             //  ALU pipe: int; 
(W)     mov (1|M0)               s0.2<1>:uq    r0.7<0;1,0>:uq                                        //  ALU pipe: int; 
(W)     mad (1|M0)               acc0.0<1>:ud  0x0:uw               acc0.0<0;0>:ud    0x40:uw              //  R_SYM_ADDR_16: __INTEL_PER_THREAD_OFF; ALU pipe: int; 
(W)     mov (16|M0)              r2.0<1>:ud    r1.0<1;1,0>:ud                                        //  ALU pipe: int; 
(W)     add (1|M0)               r63.0<1>:ud   acc0.0<0;1,0>:ud  0x0:ud                              //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
(W)     sendg.ugm (1|M0)         r1       r63:1  null:0  s0.16  0x281680 {A@1,$0} // rd:64 B; load.ugm.d32x16t.a32u.ovf.ca.ca.uc [s0.16+src0] // 
        nop                                                                                          // 
        nop                                                                                          // 
// B001: Preds:{B000},  Succs:{B002}
// cross_thread_prolog:
(W)     mov (1|M0)               s0.3<1>:uq    0x0:uq                                                //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: S0; 
// B002: Preds:{B001},  Succs:{}
// _main:
(W)     mov (16|M0)              r4.0<1>:ud    r0.0<1;1,0>:ud                                        //  ALU pipe: int; $1
(W)     or (1|M0)                cr0.0<1>:ud   cr0.0<0;1,0>:ud   0x400004C0:ud              {A@1}    // $1
(W)     mul (1|M0)               r2.0<1>:d     r2.7<0;1,0>:d     r4.1<0;1,0>:d    {A@1}              //  ALU pipe: int; $2
        mov (32|M0)              r15.0<2>:uw   r1.0<1;1,0>:uw                   {$0.dst}             //  ALU pipe: int; $4
        shl (32|M0)              r7.0<1>:d     r1.0<1;1,0>:uw    2:w                                 //  ALU pipe: int; $5
        add3 (32|M0)             r5.0<1>:d     r2.0<0;0>:d       r15.0<4;2>:uw     r2.4<0>:d        {I@2} //  ALU pipe: int; $4
        sendg.slm (32|M0)        null     r7:2  r5:2  0x1004 {I@1,$1} // rd:0 B; store.slm.d32.a32 [src0] // $6
(W)     sendg.slm (1|M0)         null     r0:1  null:0  0x1F {$2} // rd:0 B; fence.slm.none.group    // $7
        sync.nop                             null                             {$2.dst}               // $8
(W)     sendg.gtwy (1|M0)        null     r0:1  null:0  0x84 {$3} // rd:0 B; signal barrier          // $8
(W)     sync.bar                             0x0                                                     // $8
        xor (32|M0)              r10.0<1>:w    r1.0<1;1,0>:w     1:w                                 //  ALU pipe: int; $9
        shl (32|M0)              r11.0<1>:d    r10.0<1;1,0>:uw   2:w               {I@1}             //  ALU pipe: int; $11
        sendg.slm (32|M0)        r13      r11:2  null:0  0x1000 {I@1,$4} // rd:128 B; load.slm.d32.a32 [src0] // $12
(W)     mov (1|M0)               s0.2<1>:q     r2.5<0;1,0>:q                                         //  ALU pipe: int; $13
        sendg.ugm (32|M0)        null     r13:2  null:0  s0.16  0x100000005008 {I@1,$4} // rd:0 B; atomic_iinc.ugm.d32.a32s [s0.16+0x4*src0] // $13
(W)     sendg.gtwy (1|M0)        null     r0:1  null:0  0x0 {EOT,$5} // rd:0 B; end of thread        // $14
L416:
(W)     mov (16|M0)              null<1>:ud    0x80C94756:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x1ECFE811:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x0:ud                                                // 
(W)     mov (16|M0)              null<1>:ud    0x3:ud                                                // 


//.BankConflicts: 0
//.ByteRMWs: 0
//


//.numALUInst: 21
//.accSubDef: 0
//.accSubUse: 0
//.accSubCandidateDef: 0
//.accSubCandidateUse: 0
//
//
//.singlePipeAtOneDistNum: 4
//.allAtOneDistNum: 3
//.syncInstCount: 1
//.tokenReuseCount: 0
//.AfterWriteTokenDepCount: 1
//.AfterReadTokenDepCount: 0
